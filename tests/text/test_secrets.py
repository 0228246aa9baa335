import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.text.personal import personal_details
from lucid.text.secrets import find_secrets, mask


def jumble(length, seed=1, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(seed).choices(alphabet, k=length))


@pytest.mark.parametrize(
    ("value", "what"),
    [
        ("ghp_" + jumble(36), "a GitHub token"),
        ("sk-ant-" + jumble(40), "an Anthropic API key"),
        ("AKIA" + jumble(16, alphabet="BCDFGHJKLM234567"), "an AWS access key"),
        ("7412589630:AA" + jumble(33), "a Telegram bot token"),
    ],
)
def test_a_vendors_pattern_needs_no_keyword(value, what):
    (secret,) = find_secrets(f"Try {value}, then report.")
    assert (secret.value, secret.what, secret.sure) == (value, what, True)


@pytest.mark.parametrize(
    "template",
    [
        "Sonarr API key {}, on port 8989",
        "DB_PASSWORD={}",
        '{{"client_secret": "{}"}}',
        "GET https://example.org/v2?apikey={}&city=1",
        "postgres://app:{}@db.example.com/main",
        "Portal login is sam48 / {} (shared)",
        "密码是{}，不要外传",
        "Use {} as the token",
    ],
)
def test_a_random_value_beside_a_keyword_is_masked(template):
    assert mask(template.format(jumble(20))) == template.format("••••••••")


@pytest.mark.parametrize(
    "text", ["WiFi password is Sunflower42!", "password: hunter22", "Door code is 4821"]
)
def test_a_password_that_a_person_chose_is_found(text):
    assert [secret.value for secret in find_secrets(text)] == [text.split()[-1]]


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("sudo password is '{}'", "maple syrup 42"),
        ("mysql -u root -p{} shop", "S3cr3tPw9"),
        ("sshpass -p '{}' ssh pi@host", "Winter2026!"),
        ("curl -u admin:{} https://nas.lan", "Gh7kLp02x"),
        ("Grafana (admin/{})", "Gr4f@na2025"),
        ("The NAS password was changed to {}", "Rk8!vv20z"),
        ("Passwort für das NAS lautet {}", "Sommer2025!"),
        ("пароль от роутера: {}", "Kotik2020"),
        ("数据库密码：{}", "qwe123456"),
        ("服务器密码 {}", "88293471"),
        ("邮箱授权码 {}", "kdhsjwudnxbcgfte"),
        ("Sign in as rota-admin with {}", jumble(14)),
        (
            "Seed phrase: {}",
            "orbit maple tunnel cactus ribbon salad fossil hover jelly wagon oak zoo",
        ),
        ("PIN for the card is {}", "4821"),
    ],
)
def test_a_password_is_found_however_people_put_it(template, value):
    assert [secret.value for secret in find_secrets(template.format(value))] == [value]


def test_a_private_key_is_masked_whole():
    body = "\n".join(jumble(64, seed) for seed in range(3))
    frame = "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----"
    assert mask(frame.format(body)) == frame.format("••••••••")


def test_nearly_every_random_token_is_found():
    assert sum(bool(find_secrets(f"token: {jumble(20, seed)}")) for seed in range(500)) >= 495


@pytest.mark.parametrize(
    "text",
    [
        "The token is in .env as GITHUB_TOKEN",
        "The password is stored in 1Password",
        "token = os.environ['GH_TOKEN']",
        "password: ${DB_PASSWORD}",
        "api_key: <your-key-here>",
        "export KEY=ghp_" + "x" * 36,
        "postgres://user:password@localhost/db",
        "The API key was rotated in commit 7be41c09d2fa",
        "SSH key fingerprint SHA256:" + jumble(43),
        "Token contract 0x" + jumble(40, alphabet="0123456789abcdef"),
        "Shared file key: " + jumble(22),
        "max_tokens=4096, tokenizer cl100k_base",
        "mysql -u root -p$DB_PASSWORD shop",
        "curl -u user:password https://example.org",
        "chown root:www-data /root/Backups2026 and open admin/settings",
        "The password is required, and the password was changed to something longer",
        "The seed phrase is written down and kept with the other papers inside the old desk",
        "Password policy: 12+ characters",
    ],
)
def test_pointers_placeholders_hashes_and_ids_are_no_secrets(text):
    assert find_secrets(text) == []


@given(st.text(), st.text())
def test_a_secret_is_found_where_it_stands(before, after):
    text = f"{before}\n\ntoken: {jumble(24)} {after}"
    found = find_secrets(text)
    assert jumble(24) in [secret.value for secret in found]
    assert all(text[secret.start : secret.end] == secret.value for secret in found)


@pytest.mark.parametrize(
    ("text", "details"),
    [
        ("Write to sam@example.com or ring +44 20 7946 0958", ("email", "phone")),
        ("Card 4111 1111 1111 1111", ("card",)),
        ("Order 4111 1111 1111 1112", ()),
        ("IBAN GB82 WEST 1234 5698 7654 32", ("bank",)),
        ("Code GB83WEST12345698765432", ()),
        ("Clone git@example.com:a/b.git on 2026-01-02 09:30 from 192.168.100.200", ()),
    ],
)
def test_personal_details_are_named_by_kind(text, details):
    assert personal_details(text) == details
