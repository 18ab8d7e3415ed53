"""The SDK's cloud clients, with made-up credentials and loopback addresses. No credential chain is left to search."""

import os
import sys

import pytest

from tests.model.messages_server import KEY, Http, call, error
from tests.model.scenes import STEP, review_suspected, skips, verdict

TOKEN = "cloud-token-made-up-for-tests"
MODEL = "claude-sonnet-5-6"
VERTEX = f"/projects/ours/locations/global/publishers/anthropic/models/{MODEL}:streamRawPredict"
KEYS = {
    "bedrock": "AWS_BEARER_TOKEN_BEDROCK",
    "vertex": "CLOUDSDK_AUTH_ACCESS_TOKEN",
    "foundry": "ANTHROPIC_FOUNDRY_API_KEY",
}


@pytest.fixture(autouse=True)
def received(server, monkeypatch):
    """Every cloud is set up, and served by the one strict server. This lists what really came."""
    variables = {
        **dict.fromkeys(KEYS.values(), TOKEN),
        **{f"ANTHROPIC_{name}_BASE_URL": server.url for name in ("BEDROCK_MANTLE", "VERTEX", "FOUNDRY")},
        **dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"), os.devnull),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_REGION": "us-east-1",
        "CLOUD_ML_REGION": "global",
        "ANTHROPIC_VERTEX_PROJECT_ID": "ours",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setitem(sys.modules, "google.auth", None)
    received = []

    def cloud(path, headers, request):
        received.append((path, {name.lower(): value for name, value in headers.items()}, request.get("model")))
        version = request.pop("anthropic_version", None) or headers.get("anthropic-version")
        return "/v1/messages", {"x-api-key": KEY, "anthropic-version": version}, request | {"model": MODEL}

    server.cloud = cloud
    server.script("verify", call("list_files"), verdict("confirmed", STEP))
    return received


@pytest.mark.parametrize(
    ("provider", "path", "header", "value", "model"),
    [
        ("anthropic", "/v1/messages", "authorization", f"Bearer {KEY}", MODEL),
        ("bedrock", "/v1/messages", "authorization", f"Bearer {TOKEN}", f"anthropic.{MODEL}"),
        ("vertex", VERTEX, "authorization", f"Bearer {TOKEN}", None),
        ("foundry", "/v1/messages", "api-key", TOKEN, MODEL),
    ],
)
def test_only_the_flag_chooses_and_each_gets_its_own_key(project, received, provider, path, header, value, model):
    flags = ["--provider", provider] * (provider != "anthropic")
    assert review_suspected(project, *flags).findings[0]["verdict"] == "confirmed"
    assert [(seen, headers[header], name) for seen, headers, name in received] == [(path, value, model)] * 2
    assert (TOKEN if provider == "anthropic" else KEY) not in repr(received)


def test_bedrock_signs_with_aws_keys(project, received, monkeypatch):
    pytest.importorskip("boto3")
    monkeypatch.delenv(KEYS["bedrock"])
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "MADEUP")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-for-tests")
    assert review_suspected(project, "--provider", "bedrock").findings[0]["verdict"] == "confirmed"
    assert received[0][1]["authorization"].startswith("AWS4-HMAC-SHA256 Credential=MADEUP/")


@pytest.mark.parametrize(
    ("provider", "name", "why"),
    [
        ("bedrock", KEYS["bedrock"], "set AWS_BEARER_TOKEN_BEDROCK, or install reviewer's `bedrock` extra"),
        ("vertex", KEYS["vertex"], "set CLOUDSDK_AUTH_ACCESS_TOKEN, or install reviewer's `vertex` extra"),
        ("foundry", KEYS["foundry"], "there is no key; set ANTHROPIC_FOUNDRY_API_KEY"),
        ("bedrock", "AWS_REGION", "bedrock needs AWS_REGION"),
        ("vertex", "ANTHROPIC_VERTEX_PROJECT_ID", "vertex needs ANTHROPIC_VERTEX_PROJECT_ID"),
        ("foundry", "ANTHROPIC_FOUNDRY_BASE_URL", "foundry needs ANTHROPIC_FOUNDRY_RESOURCE"),
    ],
)
def test_what_a_cloud_lacks_is_named_and_nothing_is_sent(project, received, monkeypatch, provider, name, why):
    monkeypatch.setitem(sys.modules, "boto3", None)
    monkeypatch.setenv(name, "")
    assert why in skips(review_suspected(project, "--provider", provider))[0]
    assert received == []


@pytest.mark.parametrize(
    ("provider", "reply", "why"),
    [
        ("foundry", error(401), "the key was refused; check ANTHROPIC_FOUNDRY_API_KEY"),
        ("bedrock", Http(400, b'{"message": "Bad %s."}' % TOKEN.encode()), "was refused: Bad ***."),
        ("vertex", Http(400, b'[{"error": {"code": 400, "message": "Not here."}}]'), "was refused: Not here."),
    ],
)
def test_a_cloud_s_refusal_is_explained(project, server, provider, reply, why):
    server.script("verify", reply)
    assert why in skips(review_suspected(project, "--provider", provider))[0]
