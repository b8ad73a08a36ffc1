"""The two tables that are worked out from the accepted file. They are no part of any run."""

from pipeline.tables import BOOL, INT, TEXT, TIME, Column, Table

DECISIONS = Table(
    "decisions",
    "a fingerprint that an entry of the latest run's accepted file covers, or covered until it was revoked",
    (
        Column("fingerprint", TEXT, "Of a change, a region or a pair."),
        Column("decision", TEXT, "`accepted` or `varies`."),
        Column("trace", TEXT, "The only trace that it applies to, or null for all."),
        Column("blob_id", TEXT, "The only candidate screen that it applies to, or null for all."),
        Column("covers_error", BOOL, "Whether the reviewer saw an error. If not, it hides none."),
        Column("revoked", BOOL, "Whether it has been taken back."),
        Column("entry", TEXT, "The fingerprint that the entry is filed under."),
        Column("description", TEXT, "The change, in words."),
        Column("decided_by", TEXT, "Who decided."),
        Column("decided_at", TIME, "When."),
        Column("note", TEXT, "Why."),
        Column("revoked_by", TEXT, "Who took it back."),
        Column("revoked_at", TIME, "When."),
        Column("revoked_note", TEXT, "Why."),
    ),
)
RULINGS = Table(
    "rulings",
    "a stored change, pair or trace that `decisions` judges otherwise than its run did",
    (
        Column("run_id", TEXT, "The run."),
        Column("trace", TEXT, "The trace."),
        Column("subject", TEXT, "`change`, `pair` or `trace`."),
        Column("pair_index", INT, "The pair. For a trace, its `cause_index` now."),
        Column("fingerprint", TEXT, "The change's."),
        Column("element_type", TEXT, "The change's."),
        Column("was_ignored_by", TEXT, "The change's `ignored_by`, as stored."),
        Column("ignored_by", TEXT, "The change's or the pair's, now."),
        Column("drift", TEXT, "The verdict now."),
        Column("first_drift_index", INT, "The trace's, now."),
    ),
)
DERIVED = (DECISIONS, RULINGS)
