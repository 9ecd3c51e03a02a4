"""The `api` way sends nothing unasked, and only what was promised."""

import stat

import pytest

from tests.render.screen import Terminal
from tests.support.product import git_repository, until
from tests.ways.stand_ins import correct_differently

TOKEN = "ghp_" + "Zq7Xw2Lp9Kd4Vn6Rt8Yb3Hc5Jm1Fg0SaUeIo"


def test_a_key_in_the_environment_is_not_consent(api, history, repo, sminer):
    history.correct(3)
    (repo / ".env").write_text("ANTHROPIC_API_KEY=dummy\n")
    env = {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": api.url}
    assert sminer.json("run", env=env, cwd=repo)["findings"]
    assert "classifier is off" in sminer.json("run", env=env | {"SMINER_CLASSIFIER_ENABLED": "1"})["notices"][0]
    assert api.requests == []


def test_only_run_and_analyze_call_and_never_offline(classifier, history, sminer):
    history.correct(3)
    assert stat.S_IMODE(sminer.data.key.stat().st_mode) == 0o600
    for command in (["report"], ["ingest"], ["classifier", "preview"], ["run", "--offline"]):
        sminer.run(*command)
    sminer.run("run", env={"SMINER_OFFLINE": "1"})
    assert classifier.requests == []
    sminer.run("run", env={"ANTHROPIC_API_KEY": "dummy-other", "ANTHROPIC_AUTH_TOKEN": "dummy-other"})
    assert "dummy-key-1" in classifier.requests[0]["headers"]
    assert "dummy-other" not in classifier.requests[0]["headers"]
    assert sminer.stored_bytes().count(b"dummy-key-1") == 1


def test_the_key_is_tied_to_its_url_and_disable_deletes_it(classifier, history, sminer):
    history.correct(3)
    assert "has changed" in sminer.json("run", env={"SMINER_CLASSIFIER_BASE_URL": f"{classifier.url}/v2"})["notices"][0]
    sminer.run("classifier", "disable")
    sminer.run("run")
    assert (classifier.requests, sminer.data.key.exists()) == ([], False)


@pytest.mark.parametrize(("url", "key"), [("http://api.example.com", "dummy"), ("https://api.example.com", "\n")])
def test_enable_refuses_plain_http_and_an_empty_key(sminer, url, key):
    sminer.run("classifier", "enable", stdin=key, env={"SMINER_CLASSIFIER_BASE_URL": url}, expect=2)
    assert not sminer.data.key.exists()


def test_no_secret_output_or_file_content_is_in_any_request(classifier, history, sminer, tmp_path):
    client = git_repository(tmp_path / "client")
    history.correct(3, "No, never use testify for NEVERexcluded.", cwd=client)
    for _ in range(3):
        session = history.session().bash("cat .env", output="NEVERoutput").read("a.py", "NEVERread")
        session.write("b.py", "NEVERwritten").replies("It says NEVERquoted.").edit("c.py", "NEVERold", "NEVERnew")
        session.says(f"No, don't use testify with {TOKEN} or ACME-42. " + "長い" * 900)
        session.bash(f"cat > d.py <<EOF # {TOKEN}\nNEVERheredoc\nEOF").says("No, never use testify.")
        session.fails("make NEVERloop", "NEVERerror").fails("make NEVERloop", "NEVERerror")
        session.calls("Bash", command="npm NEVERblocked").blocked("NEVERreason", "a.sh")
        session.calls("Bash", command="rm NEVERsilent").rejects()
    sminer.run("ingest")
    sminer.configure(f"exclude_repos = ['{client}']\nredact.patterns = ['ACME-\\d+']\nclassifier.scope = 'all'\n")
    planned = sminer.json("classifier", "preview")
    sminer.run("analyze")
    sent = "".join(request["raw"] for request in classifier.requests)
    assert "testify" in sent
    assert [word for word in ("NEVER", "Zq7X", "ACME-42", str(client)) if word in sent] == []
    assert planned["requests"][0] == {"purpose": "messages", "system": "", "content": classifier.requests[0]["prompt"]}


def test_a_key_alone_sends_no_instruction_file_until_the_user_agrees(classifier, history, repo, sminer):
    (repo / "CLAUDE.md").write_text(f"# Shop\n\n- Deploy from the attic, with {TOKEN}.\n")
    history.correct(3)
    sminer.start()
    assert "distill --with api" in sminer.json("run")["notices"][-1]
    assert "distill --with api" in sminer.run("status").stdout
    sminer.run("distill", "--with", "api", expect=5)
    assert "attic" not in str(classifier.requests)
    sminer.run("distill", "--with", "api", "--yes")
    assert ("attic" in str(classifier.requests), "Zq7X" in str(classifier.requests)) == (True, False)
    assert not sminer.status().classifier.messages_only
    sminer.run("classifier", "disable")
    assert sminer.json("classifier", "enable", stdin="dummy-key-2")["messages_only"]


def test_on_a_terminal_distill_asks_for_a_missing_key(api, history, sminer):
    history.correct(3)
    assert "classifier enable" in sminer.error("distill", "--with", "api", "--yes", expect=5)["hint"]
    run = Terminal(sminer, "distill", "--with", "api").expect("key is billed").expect("[y/N]").types("y\n")
    run.expect("API key: ").types("dummy-key-1\n").expect("[Y/n]").types("n\n").ends()
    assert ("write" in api.steps(), "dummy-key-1" in run.raw) == (True, False)


def test_the_caps_hold_across_restarts(classifier, history, sminer):
    correct_differently(history, 700)
    caps = {"SMINER_CLASSIFIER_MAX_CALLS_PER_RUN": "2", "SMINER_CLASSIFIER_MAX_CALLS_PER_DAY": "3"}
    assert "cap for one run" in sminer.json("analyze", env=caps)["notices"][0]
    assert "cap for today" in sminer.json("analyze", env=caps)["notices"][0]
    assert "cap for today" in sminer.error("distill", "--with", "api", "--yes", env=caps, expect=5)["message"]
    assert len(classifier.requests) == 3


def test_the_service_classifies_on_its_schedule(classifier, history, sminer):
    history.correct(3)
    sminer.run("ingest")
    sminer.start()
    until(lambda: sminer.findings()[0]["classifier_confirmed"])
    status = until(lambda: (state := sminer.status().classifier).input_tokens == 100 * state.calls and state)
    assert (status.backlog, status.last_error) == (0, "")
