"""Hubs that cannot be used, and those that must not be. A command that took 5 s would time out here."""

import base64
import binascii
import json
import re
import signal
import subprocess
from types import SimpleNamespace

import pytest

from support.hub import Machine, Server, Site, loopback_address
from support.instance import ROOT
from support.process import eventually

PASSWORD = "s3cret:/@,word"
USERS = f'authorization {{ user: ann, password: "{PASSWORD}" }}'
SIGNED_IN = {"TABQ_HUB_USER": "ann", "TABQ_HUB_PASSWORD": PASSWORD}


def refusal(tabq, *words, env=None, status=1):
    done = tabq.run(*words, env=env, status=status, timeout=5)
    assert done.stdout == ""
    return done.stderr


@pytest.mark.parametrize(
    "words", [["add", "x"], ["ls"], ["status"], ["wait"], ["work", "--in-place", "--", "sh"]]
)
def test_a_hub_that_is_down_is_named(tabq, server, words):
    server.kill()
    assert f"cannot reach the hub {server.url}" in refusal(tabq, *words, env={"TABQ_HUB": server.url})


def test_a_hub_that_does_not_answer_is_named(tabq, server):
    server.process.send_signal(signal.SIGSTOP)
    assert "does not answer" in refusal(tabq, "add", "--hub", server.url, "x")


def test_a_hub_without_jetstream_is_named(tabq, start_server):
    assert "has no JetStream" in refusal(tabq, "add", "--hub", start_server(jetstream=False).url, "x")


def test_a_full_hub_stores_nothing_of_an_import_and_no_id_is_printed(tabq, start_server):
    limited = (
        "accounts { A { jetstream { max_file: 200KB }, users: [{user: a, password: b}] } }\nno_auth_user: a"
    )
    tabq.env["TABQ_HUB"] = start_server(config=limited).url
    tabq.add("fits")
    done = tabq.run("import", "--split", "lines", "-", input=("x" * 1000 + "\n") * 1000, status=1)
    assert done.stdout == "" and "refused" in done.stderr
    assert tabq.texts() == ["fits"]


def test_no_id_is_printed_if_the_hub_goes_before_it_has_the_item(tabq, server, tmp_path):
    editor = tmp_path / "editor"
    editor.write_text(f'#!/bin/sh\necho precious > "$1"; kill -KILL {server.process.pid}\n')
    editor.chmod(0o755)
    tabq.env |= {"TABQ_HUB": server.url, "EDITOR": str(editor)}
    first = tabq.add("first")
    from_editor = tabq.start(
        "add", "--after", first, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )
    out, errors = from_editor.communicate(timeout=30)
    assert (from_editor.returncode, out) == (1, "") and "may or may not be stored" in errors


@pytest.mark.parametrize("url", ["http://ann:word@host", "nats://", "nats://ann:word@host:x", "nats://a,,b"])
def test_a_bad_url_is_refused_and_not_repeated(tabq, url):
    errors = refusal(tabq, "ls", "--hub", url, status=2)
    assert "nats://HOST" in errors and "word" not in errors


def test_wrong_credentials_are_named_and_not_repeated(tabq, start_server):
    server = start_server(config=USERS)
    assert "wants credentials" in refusal(tabq, "add", "--hub", server.url, "x")
    errors = refusal(tabq, "add", "--hub", f"nats://ann:guess@{server.host}", "x")
    assert "refuses the credentials" in errors and "guess" not in errors
    assert tabq.add("x", "--hub", f"nats://ann:s3cret%3A%2F%40%2Cword@{server.host}") == 1


def test_a_token_signs_in(tabq, start_server):
    server = start_server(config="authorization { token: sesame }")
    assert tabq.add("x", "--hub", f"nats://sesame@{server.host}") == 1
    tabq.run("ls", "--hub", server.url, env={"TABQ_HUB_TOKEN": "sesame"})


def test_credentials_that_may_not_publish_are_named(tabq, start_server):
    users = 'authorization { users: [{user: a, password: b, permissions: {publish: {deny: "tabq.>"}}}] }'
    assert "Permissions Violation" in refusal(
        tabq, "add", "--hub", f"nats://a:b@{start_server(config=users).host}", "x"
    )


def test_no_secret_is_stored_or_given_to_an_agent(tmp_path, start_server):
    server = start_server(config=USERS)
    site = Site(tmp_path, server.url)
    try:
        site.laptop.env |= SIGNED_IN
        site.laptop.add("env > a; exit 1")
        site.laptop.run("work", "--", "sh", status=1)
        assert "TABQ_ITEM=1" in (seen := site.laptop.run("diff", 1).stdout) and "s3cret" not in seen
        folders = [site.laptop.home.parent, site.laptop.runtime_dir, server.store]
        assert subprocess.run(["grep", "-rlD", "skip", "s3cret", *folders]).returncode == 1
    finally:
        site.close()


def openssl(*args, **options):
    return subprocess.run(["openssl", *map(str, args)], check=True, capture_output=True, **options).stdout


def certificate(folder, name, address):
    """One that is its own authority."""
    made = SimpleNamespace(cert=str(folder / f"{name}.pem"), key=str(folder / f"{name}.key"))
    options = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"]
    names = ["-subj", f"/CN={name}", "-addext", f"subjectAltName=IP:{address}"]
    openssl("req", *options, *names, "-out", made.cert, "-keyout", made.key)
    made.config = f'cert_file: "{made.cert}", key_file: "{made.key}"'
    return made


class NKey:
    """An Ed25519 key in NATS's encoding. `kind` is its first letter."""

    def __init__(self, folder, kind):
        self._pem = folder / f"{kind}.nkey"
        openssl("genpkey", "-algorithm", "ed25519", "-out", self._pem)
        prefix = base64.b32decode(kind + "AAAAAAA")[0]
        self.public = self._encode(
            bytes([prefix]) + openssl("pkey", "-in", self._pem, "-pubout", "-outform", "DER")[-32:]
        )
        secret = openssl("pkey", "-in", self._pem, "-outform", "DER")[-32:]
        self.seed = self._encode(bytes([144 | prefix >> 5, (prefix & 31) << 3]) + secret)

    @staticmethod
    def _encode(raw):
        return base64.b32encode(raw + binascii.crc_hqx(raw, 0).to_bytes(2, "little")).decode().rstrip("=")

    def jwt(self, subject, **claims):
        def part(raw):
            return base64.urlsafe_b64encode(raw).decode().rstrip("=")

        body = {"iss": self.public, "sub": subject.public, "iat": 1, "nats": {"version": 2, **claims}}
        signed = ".".join(
            part(json.dumps(each).encode()) for each in ({"typ": "JWT", "alg": "ed25519-nkey"}, body)
        )
        self._pem.with_suffix(".text").write_text(signed)
        signature = openssl(
            "pkeyutl", "-sign", "-rawin", "-inkey", self._pem, "-in", self._pem.with_suffix(".text")
        )
        return f"{signed}.{part(signature)}"


def test_a_credentials_file_signs_in(tabq, start_server, tmp_path):
    (tmp_path / "system").mkdir()
    operator, account, user = (NKey(tmp_path, kind) for kind in "OAU")
    system = NKey(tmp_path / "system", "A")
    free = dict.fromkeys(["subs", "data", "payload"], -1)
    limits = free | dict.fromkeys(["conn", "streams", "consumer", "disk_storage"], -1)
    accounts = [(account, {"limits": limits}), (system, {})]
    known = ", ".join(
        f"{key.public}: {operator.jwt(key, type='account', **claims)}" for key, claims in accounts
    )
    server = start_server(
        config=f"operator: {operator.jwt(operator, type='operator')}\nsystem_account: {system.public}\n"
        f"resolver: MEMORY\nresolver_preload: {{ {known} }}"
    )
    blocks = {"NATS USER JWT": account.jwt(user, type="user", **free), "USER NKEY SEED": user.seed}
    text = "".join(
        f"-----BEGIN {name}-----\n{body}\n------END {name}------\n\n" for name, body in blocks.items()
    )
    tabq.config.with_name("ann.creds").write_text(text)
    tabq.config.write_text(f'hub = "{server.url}"\nhub_creds = "ann.creds"')
    assert tabq.add("x") == 1
    assert "nowhere" in refusal(tabq, "ls", env={"TABQ_HUB_CREDS": "nowhere"}, status=2)


def test_tls_needs_a_certificate_of_that_address_from_a_known_authority(tabq, start_server, tmp_path):
    host = loopback_address()
    right, wrong = certificate(tmp_path, "right", host), certificate(tmp_path, "wrong", "127.0.0.1")
    start_server(host=host, config=f"tls {{ {right.config} }}")
    assert "TLS with the hub" in refusal(tabq, "ls", "--hub", f"tls://{host}")
    tabq.run("add", "--hub", f"tls://{host}", "x", env={"TABQ_HUB_CA": right.cert})
    impostor = start_server(config=f"tls {{ {wrong.config} }}")
    assert "TLS with the hub" in refusal(
        tabq, "ls", "--hub", f"tls://{impostor.host}", env={"TABQ_HUB_CA": wrong.cert}
    )
    assert "offers no TLS" in refusal(tabq, "ls", "--hub", f"tls://{start_server().host}")


@pytest.fixture
def far(network, tmp_path):
    """A machine on a network of the test's own, and a way to start a server at another address there."""
    machine = Machine(tmp_path / "machine", "off", network.switch.prefix)

    def start(config=lambda made: ""):
        node = network.add()
        made = certificate(tmp_path, node.port, node.address)
        Server(tmp_path / node.port, node.address, config(made), prefix=node.prefix)
        return node.address, made

    yield machine, start
    machine.close()


def test_a_hub_off_loopback_needs_tls_and_credentials(far):
    machine, start = far
    address, made = start(lambda made: f"{USERS}\ntls {{ {made.config} }}")
    authority = {"TABQ_HUB_CA": made.cert}
    assert "needs TLS (a tls:// URL) and credentials" in refusal(machine, "add", "--hub", address, "x")
    assert "needs TLS (a tls:// URL):" in refusal(machine, "add", "--hub", address, "x", env=SIGNED_IN)
    assert "needs credentials" in refusal(machine, "add", "--hub", f"tls://{address}", "x", env=authority)
    machine.run("add", "--hub", f"tls://{address}", "x", env=authority | SIGNED_IN)


def test_a_client_certificate_counts_as_credentials(far):
    machine, start = far
    address, made = start(lambda made: f'tls {{ {made.config}, ca_file: "{made.cert}", verify: true }}')
    files = {"TABQ_HUB_CA": made.cert, "TABQ_HUB_CERT": made.cert, "TABQ_HUB_KEY": made.key}
    machine.run("add", "--hub", f"tls://{address}", "x", env=files)


def test_a_hub_that_lets_anyone_in_is_refused_whatever_credentials_are_given(far):
    machine, start = far
    address, made = start(lambda made: f"tls {{ {made.config} }}")
    env = SIGNED_IN | {"TABQ_HUB_CA": made.cert, "TABQ_HUB": f"tls://{address}"}
    assert "lets in clients with no credentials" in refusal(
        machine, "work", "--in-place", "--", "sh", env=env
    )


def test_the_user_can_trust_the_network_of_one_hub(far):
    machine, start = far
    (trusted, _), (other, _) = start(), start()
    del machine.env["TABQ_HUB"]
    assert machine.add("x", "--hub", trusted, "--trust-network") == 1
    machine.config.write_text(f'hub = "nats://{trusted}"\nhub_trusted = true')
    assert machine.add("y") == 2
    assert "not on loopback" in refusal(machine, "add", "--hub", other, "x")


def test_the_manuals_three_servers_run_its_night_with_one_of_them_lost(network, tmp_path):
    page = (ROOT / "docs/hub.md").read_text()
    nodes = {name: network.add() for name in ("one", "two", "three")}
    made = certificate(tmp_path, "hub", ",IP:".join(node.address for node in nodes.values()))
    config = "".join(re.findall(r"```text\n(.*?)```", page, re.S)).replace("$PASSWORD", f'"{PASSWORD}"')
    names = {f"{name}.example": node.address for name, node in nodes.items()}
    for old, new in (names | {"hub.pem": made.cert, "ca.pem": made.cert, "hub.key": made.key}).items():
        config = config.replace(old, new if old in names else f'"{new}"')
    servers = []
    for name, node in nodes.items():
        own = config.replace("/var/lib/nats", f'"{tmp_path / name}"').replace(
            "server_name: one", f"server_name: {name}"
        )
        servers.append(Server(tmp_path / name, node.address, own, jetstream=False, prefix=node.prefix))

    urls = ",".join(f"tls://{node.address}" for node in nodes.values())
    site = Site(tmp_path, urls, network.switch.prefix)
    laptop = site.laptop
    try:
        laptop.env |= {"TABQ_HUB_USER": "tabq", "TABQ_HUB_PASSWORD": PASSWORD, "TABQ_HUB_CA": made.cert}
        laptop.repo.write({"plan.md": "- [ ] touch one\n- [ ] touch two\n"})
        eventually(lambda: laptop.run("pause", status=None).returncode == 0)
        laptop.run("resume")
        servers[0].kill()
        laptop.until(lambda ls: not ls["paused"])
        script = (
            re.search(r"```sh\n(.*?)```", page, re.S)[1]
            .replace("tls://hub.example", urls)
            .replace("claude", "sh")
        )
        shown = subprocess.check_output(
            [*laptop.prefix, "sh", "-ec", script], env=laptop.env, cwd=laptop.cwd, text=True
        )
        assert sorted(site.landed()) == [1, 2] and "2 items: 2 ok" in shown
    finally:
        site.close()
