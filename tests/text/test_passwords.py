"""Passwords that people chose. Every value here is invented."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.model import Fact
from lucid.text.credentials import masked_text
from lucid.text.secrets import find_secrets, mask

FOUND = [
    ("The guest wifi password is {}", "marzipan"),
    ("The password for the shed camera is {}, and it is on the fridge too.", "walrus"),
    ("Password to the old laptop: {}", "2011nora"),
    ("Bank password (joint account): {}", "Kestrel_481"),
    ("**Password:** {}", "$ilverFox7!"),
    ("- **Printer password**: `{}`", "otterpond"),
    ("The tablet's passcode is {}.", "739104"),
    ("Backup passphrase: {}", "velvet anchor drum pepper"),
    ("GPG passphrase is {}", "lunar-cactus-violin"),
    ("SMTP_PASSWORD={}", "pelican"),
    ("export DB_PASS={} && make", "pelican"),
    ("password = {}\nhost = db1", "pelican"),
    ('{{"user": "nora", "password": "{}"}}', "pelican"),
    ("---\nname: nas\npassword: {}\n---", "pelican"),
    ("<!-- router pw: {} -->", "pelican"),
    ("<password>{}</password>", "pelican"),
    ("Server=db1;User Id=shop;Password={};Encrypt=true", "pelican"),
    ("mysql://shop:{}@db1.lan/shop", "green_mill_19"),
    ("redis://:{}@cache.lan", "pelican"),
    ("CREATE USER shop IDENTIFIED BY '{}';", "pelican"),
    ("restic --password {} snapshots", "Heron#2210"),
    ("user: nora, pass: {}", "pelican"),
    ("pi4 root/{}", "Heron2210"),
    ("PhotoShelf: maria/{}", "7lanternsQ"),
    ("10.0.4.7 nora/{}", "heron2210"),
    ("nas.lan (nora / {})", "Heron2210!"),
    ("Jellyfin login nora / {}", "pelican"),
    ("user/pass: nora/{}", "pelican"),
    ("Shop: nora@shop.test / {}", "Heron2210"),
    ("Rain gauge: channel 88, write API: {}", "ZK4W8N2RQ7TX5MVB"),
    ("The NAS password is {}", "hunter2"),
    ("Her password is {} until March", "lightning"),
    ("The password is {}", "correct horse battery staple"),
    ('Log in with the password "{}"', "pelican"),
    ("{} is the wifi password", "Heron2210"),
    ("machine ftp.lan login nora password {}", "pelican"),
    ("Password: {}", "p4$$(x){y}9"),
    ("| Host | User / Password |\n|--|--|\n| nas | nora / {} |", "pelican"),
    ("Das WLAN-Passwort ist {}", "Kirschbaum"),
    ("La contraseña del router es {}", "mariposa"),
    ("Le mot de passe du NAS : {}", "tournesol"),
    ("A senha do wifi é {}", "abacaxi"),
    ("Hasło do routera to {}", "truskawka"),
    ("Wifin salasana on {}", "mustikka"),
    ("Modem şifresi: {}", "karpuz34"),
    ("Mật khẩu wifi là {}", "hoasen88"),
    ("Пароль от почты: {}", "солнышко"),
    ("路由器密码是{}，别告诉别人", "pelican"),
    ("パスワードは{}です", "pelican"),
    ("와이파이 비밀번호는 {}입니다", "pelican"),
    ("كلمة المرور: {}", "pelican"),
    ("## Router password\n\n- {}\n", "pelican"),
    ("Router password:\n```\n{}\n```", "Heron2210"),
    ("## Passwords\n\n- Kept short on purpose\n- Printer: {}\n", "Heron2210"),
    ("| Host | Password | Note |\n|--|:-:|--|\n| a | see vault | x |\n| b | {} | y |", "pelican"),
    ("Host | Passwort\n--- | ---\nnas | `{}`", "739104"),
    ("| User | nora |\n| Password | {} |", "pelican"),
    *(
        ("Shed camera password: {}", value)
        for value in (
            *("r5{Tw}8hn", "q[4]Zd7!m", "uv(w)K908", "~Heron2210", "%Heron2210%", "HERON_2210"),
            *("grey.heron", "ida.holm7", "Heron2210.net", "your_turn_58", "03.11.1979", "admin"),
            *("Grey Heron 58", "I miss the sea"),
        )
    ),
    ("Password: {}", "Secret456"),
    ("Use {} as the password for the printer", "Heron2210"),
    ("{} (password)", "Heron2210"),
    ("Password for https://shed.lan:8443 is {}", "Heron2210"),
    ("Password for the shop, the forum and the library: {}", "Heron2210"),
    ("We changed the password to {}", "pelican"),
    ("The archive opens with the password {}", "pelican"),
    ("The wifi password is {}", "avocado"),
    ("Log in to the shop with ida and {}", "Heron2210"),
    ("Пароль от роутера {}", "Heron2210"),
    ("Das Kennwort wurde gestern auf {} gesetzt", "Heron2210"),
    ("ルーターのパスワードは{}です", "さくら58"),
    ("## Credentials\n\n- Wiki: ida / {}", "Heron2210"),
    ("## Passwords\n\n- Rotation: annual\n- Printer: {}", "pelican"),
    ("| Site | User | Pass |\n|--|--|--|\n| shop | ida | {} |", "pelican"),
    ("site,password,user\nshop,{},ida", "pelican"),
    ("podman login -u ida -p {}", "Heron2210"),
    ("zip -r -P {} out.zip docs", "Heron2210"),
    ("Backup codes: {}", "5820-1147, 9034-6621"),
]

NOT_FOUND = [
    "Password export runs on worker02",
    "Password field is CHAR128",
    "The password for Office365 is in Vault22",
    "Parking pass is Zone2026",
    "Salasana on unohtunut",
    "Password: config.password",
    "Password: ~/.config/shop/pw",
    "Password: %SHOP_PASSWORD%",
    "Password: getpass()",
    "Printer password: Proton Pass",
    "| Suite | Pass |\n|--|--|\n| unit | mostly |",
    "docker run -u ida -p 8080:80 shop",
    "The password is in .env",
    "password: see 1Password",
    "Password: ask Nora",
    "The password is the same as the router's",
    "The password is expired.",
    "If the password is wrong, stop.",
    "Das Passwort ist abgelaufen.",
    "La contraseña es obligatoria",
    "密码是必填的",
    "Never write a password to disk.",
    "Password manager: KeePassXC",
    "Password reset: email",
    "Password hashing: argon2id",
    "password: [redacted]",
    "kiln adopt --set 'secret2=none' oven.large k-07be51c9d3a2f4860",
    "password: [credential withheld]",
    "PASSWORD=changeme",
    "PASSWORD=$DB_PASSWORD",
    "PASSWORD_FILE=/run/secrets/db",
    'password="MySecurePass123!"',
    "Pick a strong one, e.g. password: Heron2210",
    "def connect(user: str, password: str) -> None:",
    "connect(host=host, password=entered)",
    "password = getpass.getpass()",
    "password = typed_value",
    "if not password:\n    return",
    "| Name | Type |\n|--|--|\n| password | string |",
    "| Password rule | Level |\n|--|--|\n| length | high |",
    "## Password\n\n- Rotate it every quarter\n",
    "User hates password prompts.",
    "Backups go to root/notes2025",
    "Models: acme/7binstruct and acme/gemma2B",
    "Login: email / password",
    "Second pass: formatting",
    "--pass: #22C55E",
    "Use api.shop.test openai/gpt-4o-mini",
    "Login via Google / GitHub",
    "Roles: admin / editor",
    "![](https://cdn.shop.test/a.png?token=Zk4W8n2RQ7tX5mVbL3pYc9Hd)",
    "https://b.shop.test/o?X-Amz-Credential=AKIAZK4W8N2RQ7TX5MVB%2F2026&X-Amz-Signature=9f3a1c7e5b",
]


@pytest.mark.parametrize(("template", "value"), FOUND)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_labelled_password_is_found_whole(template, value, newline):
    text = template.format(value).replace("\n", newline)
    assert [secret.value for secret in find_secrets(text)] == [value]


@pytest.mark.parametrize("text", NOT_FOUND)
def test_talk_of_passwords_is_no_password(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize(("template", "value"), FOUND)
def test_nothing_is_found_once_it_is_masked_or_redacted(template, value):
    assert find_secrets(mask(template.format(value))) == []
    for stand_in in ("[redacted]", "[credential withheld]"):
        assert find_secrets(template.format(stand_in)) == []


def test_every_password_of_a_sentence_is_found():
    assert mask("Passwords: shed Heron2210, attic Stork5831") == (
        "Passwords: shed ••••••••, attic ••••••••"
    )


@pytest.mark.parametrize("heading", ["Credentials", "Logins", "Passwords"])
def test_a_fact_is_masked_where_only_its_heading_labels_the_password(heading):
    fact = Fact("0" * 12, "MEMORY", "Wiki: ida / Heron2210", topic=heading)
    assert masked_text(fact) == "Wiki: ida / ••••••••"


def test_a_percent_encoded_token_is_masked_whole():
    token = "AAAAAAAAAAAAAAAAAAAAAKq7%2FZk4W8n2RQ7tX5mVb%3DL3pYc9Hd" + "Jw6Ts1Gx8Nf2" * 20
    assert mask(f"Authorization: Bearer {token} then") == "Authorization: Bearer •••••••• then"


PIECES = [
    "password",
    "login",
    "密码",
    " is ",
    ": ",
    "/",
    " / ",
    "|",
    "\n",
    "|--|\n",
    "## ",
    "- ",
    "`",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, "root", "Heron2210", "İ", "=", " "]), max_size=14))
def test_findings_are_in_order_and_stand_where_they_say(pieces):
    text, end = "".join(pieces), 0
    for secret in find_secrets(text):
        assert end <= secret.start < secret.end
        assert text[secret.start : secret.end] == secret.value
        end = secret.end
