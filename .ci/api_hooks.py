"""Points most generated requests at a patient, an open note and a draft that exist, so that they get past the 404."""

import itertools
import os
import uuid

import requests
import schemathesis

PATIENT = os.environ.get("PATIENT", "1001")
turns = itertools.count()


@schemathesis.hook
def before_call(ctx, case, kwargs):
    if next(turns) % 4 == 0:
        return
    if isinstance(case.body, dict) and "patient" in case.body:
        case.body["patient"] = PATIENT
    if case.path.startswith("/v1/notes/{id}"):
        opened = call(
            case,
            "POST",
            "/v1/notes",
            {"note_type": "Progress", "patient": PATIENT, "warm": False},
        )
        case.path_parameters["id"] = opened["id"]
    elif case.path.startswith("/v1/drafts/{id}"):
        case.path_parameters["id"] = str(uuid.uuid4())
        draft = {
            "patient": PATIENT,
            "note_type": "Progress",
            "text": "Well.",
            "revision": 0,
        }
        call(case, "PUT", f"/v1/drafts/{case.path_parameters['id']}", draft)
        if isinstance(case.body, dict) and "revision" in case.body:
            case.body["revision"] = 1


@schemathesis.hook
def after_call(ctx, case, response):
    """Keeps within the limit on open notes."""
    if case.path.startswith("/v1/notes/{id}"):
        call(case, "DELETE", f"/v1/notes/{case.path_parameters.get('id')}")
    elif case.path == "/v1/notes" and response.status_code == 200:
        call(case, "DELETE", f"/v1/notes/{response.json()['id']}")


def call(case, method, path, body=None):
    url = case.operation.base_url.rstrip("/") + path
    reply = requests.request(
        method, url, json=body, headers={"Authorization": "Bearer token"}
    )
    return reply.json() if reply.status_code == 200 else None
