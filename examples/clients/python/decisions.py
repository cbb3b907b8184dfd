"""Prints a pipeline's gates, from the first, and again when one changes: python3 decisions.py PIPELINE"""

import json
import os
import sys
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

(pipeline,) = sys.argv[1:]
base = os.environ.get("GAVEL_URL", "http://127.0.0.1:8080")


def get(path, **query):
    request = Request(f"{base}/v1/pipelines/{pipeline}/{path}?{urlencode(query)}")
    if token := os.environ.get("GAVEL_TOKEN"):
        request.add_header("Authorization", f"Bearer {token}")
    return urlopen(request)


def report(review):
    """Asks for the gate as it stands, because a person may have overruled the event that named the review."""
    try:
        with get("reviews/-/decision", id=review) as reply:
            print(review, json.load(reply)["outcome"], reply.headers["Gavel-Gate"], flush=True)
    except HTTPError as error:
        if error.code == 409:
            print(review, "superseded none", flush=True)
        elif error.code != 404:  # a finding can be dismissed before there is a decision
            raise


# Server-sent events. To resume, give the last "id:" line's value as after.
with get("decisions", amendments="true", after=0) as stream:
    for line in stream:
        if line.startswith(b"data:"):
            report(json.loads(line[5:])["review"])
