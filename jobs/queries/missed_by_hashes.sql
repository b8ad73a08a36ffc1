-- One row is a pair of the latest run that really changed, although its hashes and embeddings call it the same.
select trace, pair_index, hamming, cosine, drift, reason
from pairs
join run_order using (run_id)
where runs_ago = 0 and severity = 'none' and drift in ('moderate', 'severe')
order by trace, pair_index
