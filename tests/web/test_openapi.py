"""Requests that schemathesis makes from the OpenAPI document get the answers that it describes."""

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from qbiokernel.torsion import sampler
from qbiokernel.web.api import answers, maps
from qbiokernel.web.app import create_app

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
schema = schemathesis.openapi.from_wsgi("/openapi.json", create_app())


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    """A picture or the whole map takes a second each time. test_answers.py has the real ones."""
    monkeypatch.setattr(answers, "picture", lambda draw, format: format.encode())
    monkeypatch.setattr(maps, "_backdrop", str.encode)
    monkeypatch.setattr(maps, "_grid", lambda: sampler.sample(10))


@schema.hook
def flatmap_path_parameters(context, parameters):
    """A random token names nothing, so often give the one that always does."""
    if "token" not in (parameters or {}):
        return st.just(parameters)
    return st.sampled_from([parameters | {"token": "example"}, parameters])


@schema.parametrize()
@settings(suppress_health_check=list(HealthCheck))
def test_answers_are_as_documented(case):
    case.call_and_validate(checks=CHECKS)
