"""Tells people how a run went: python notify.py OUT RUN_ID EXIT_CODE

Each message goes out only if its variables are set:

    job summary            GITHUB_STEP_SUMMARY
    pull request comment   PULL_REQUEST (its number), GITHUB_API_URL, GITHUB_REPOSITORY, GITHUB_TOKEN
    chat message           CHAT_WEBHOOK, an incoming webhook that takes Slack's blocks
"""

import html
import itertools
import json
import os
import sys
from typing import Any
from urllib.request import Request, urlopen

import fsspec

# Finds our comment again, so that a pull request has one however often it is run.
MARKER = "<!-- pipeline: visual drift -->\n"
# What GitHub takes in a comment, and Slack in a section.
MAX_COMMENT, MAX_SECTION = 65_536, 3_000
# So that the ten traces that a summary lists fit in one section.
MAX_LINE = 290
COMMENTS_A_PAGE = 100
TIMEOUT_SECONDS = 30


def summaries(out: str, run_id: str, code: str) -> tuple[dict[str, Any], str]:
    files, folder = fsspec.url_to_fs(f"{out}/dashboard/runs/{run_id}")
    try:
        return json.loads(files.cat_file(f"{folder}/summary.json")), files.cat_file(
            f"{folder}/summary.md"
        ).decode()
    except OSError:
        headline = f"The run left no summary, and exited with {code}. See the job's log."
        return {"headline": headline}, f"## Visual drift: {headline}\n"


def comment(markdown: str) -> None:
    """summary.md holds text from traces in code spans. It is cut between lines, so that none is left open."""
    body = MARKER + markdown
    body = body if len(body) <= MAX_COMMENT else body[: body.rindex("\n", 0, MAX_COMMENT)]
    issues = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/issues"
    thread, token = f"{issues}/{int(os.environ['PULL_REQUEST'])}/comments", os.environ["GITHUB_TOKEN"]
    for page in itertools.count(1):
        comments = json.loads(send("GET", f"{thread}?per_page={COMMENTS_A_PAGE}&page={page}", None, token))
        ours = [one["id"] for one in comments if one["body"].startswith(MARKER)]
        if ours or len(comments) < COMMENTS_A_PAGE:
            break
    method, url = ("PATCH", f"{issues}/comments/{ours[0]}") if ours else ("POST", thread)
    send(method, url, {"body": body}, token)


def chat(summary: dict[str, Any]) -> None:
    """Text from traces goes in `plain_text`, where it can neither link nor mention anyone."""
    title = f"Visual drift: {summary['headline']}"
    lists = [
        "\n".join(
            f"{line['verdict']}: {line['trace']}: {line['summary'] or ''}"[:MAX_LINE]
            for line in summary.get(name, ())
        )
        for name in ("worst", "not_fully_checked")
    ]
    sections: list[dict[str, object]] = [
        {"type": "plain_text", "text": text[:MAX_SECTION], "emoji": False}
        for text in (title, "\n".join(summary.get("warnings", ())), *lists)
        if text
    ]
    if url := summary.get("dashboard_url"):
        address = html.escape(url.replace("|", "%7C"), quote=False)
        sections.append({"type": "mrkdwn", "text": f"<{address}|Open the dashboard>"})
    blocks = [{"type": "section", "text": section} for section in sections]
    send("POST", os.environ["CHAT_WEBHOOK"], {"text": html.escape(title, quote=False), "blocks": blocks})


def job_summary(markdown: str) -> None:
    with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as file:
        file.write(markdown)


def send(method: str, url: str, body: object, token: str | None = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json"}, method=method)
    if token:
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
        return bytes(response.read())


def main(out: str, run_id: str, code: str) -> int:
    """One message that fails holds back no other. A webhook's address is a secret, and is never printed."""
    summary, markdown = summaries(out, run_id, code)
    failed = False
    for variable, tell in (
        ("GITHUB_STEP_SUMMARY", lambda: job_summary(markdown)),
        ("PULL_REQUEST", lambda: comment(markdown)),
        ("CHAT_WEBHOOK", lambda: chat(summary)),
    ):
        try:
            if os.environ.get(variable):
                tell()
        except (OSError, KeyError, ValueError) as error:
            cause = repr(error).replace(os.environ.get("CHAT_WEBHOOK") or "\0", "...")
            print(f"The message for {variable} was not sent: {cause}", file=sys.stderr)
            failed = True
    return 2 * failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
