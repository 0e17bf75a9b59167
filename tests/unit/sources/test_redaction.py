import pytest
from hypothesis import given
from hypothesis import strategies as st

from consolidate.system.redaction import redact
from consolidate.text.secrets.masking import mask

RANDOM = "q7Zr2Lx9Vb4Nc8Kd1Mf6Tg3Wh5Yj0PsA" * 3
HEX = "0a1b2c3d4e5f6789" * 4
PEM = (
    "-----BEGIN RSA " + "PRIVATE KEY-----\n" + f"{RANDOM[:64]}\n" * 3 + "AbC=\n-----END RSA PRIVATE KEY-----"
)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(
            ("use {} here", prefix + RANDOM[:40])
            for prefix in ("sk-ant-api03-", "sk-proj-", "ghp_", "github_pat_")
        ),
        *(
            ("use {}.", prefix + RANDOM[:36])
            for prefix in ("glpat-", "AIza", "hf_", "xoxb-1-", "sk_test_", "npm_")
        ),
        ("id {} leaked", "AKIA" + RANDOM[:16].upper()),
        ("cookie {} here", f"eyJ{RANDOM[:20]}.eyJ{RANDOM[:30]}.{RANDOM[:43]}"),
        ("never hardcode postgres://app:{}@db/x, read it from env", "FAKE" + "pw9"),
        ("redis://:{}@cache:6379", "p@ss/" + "w0rd!"),
        ("clone https://{}@example.com/app.git", RANDOM[:30]),
        ("-H 'Authorization: Bearer {}' fails", RANDOM[:24]),
        ("Authorization: Basic {}", "dXNlcjpw" + "YXNzMQ=="),
        ("curl -u admin:{} host", "hunter" + "two"),
        ("export DB_PASSWORD={} first", "hunter" + "two"),
        ("mysql --password={} db", "hunter" + "two"),
        ('{{"password": "{}", "user": "a"}}', "hunter" + "two"),
        ("user: app\npassword: {}\nhost: db", "hunter" + "two"),
        ("the password is {}.", "hunter" + "22"),
        ("apiKey: '{}'", HEX[:32]),
        ("SERVICE_KEY={}", HEX[:32]),
        ("SESSION_TOKEN={} expired", RANDOM * 9),
        ("get /x?token={}&page=2", HEX[:32]),
        ("mysql -u root -p{} db", "hunter" + "two"),
        ("sshpass -p {} ssh -p 22 host", "hunter" + "two"),
        ("docker login -u me -p {} host", "hunter" + "two"),
        ("Server=x;User Id=sa;Pwd={};", "hunter" + "two"),
        ("the password for the staging box is {}.", "hunter" + "22"),
        ("the token is {}", HEX[:14]),
        ('api_key = "{}"', "abcd" * 4),
        ("Authorization: Basic {}", "dXNlcjpw" + "YXNz"),
        ("use {} here", "sk-" + "a" * 48),
        ("use {} here", "dckr_pat_" + RANDOM[:27]),
        ("my key for the mail service: {}.", RANDOM[:32]),
        ("Cookie: session={}", RANDOM[:32]),
        ("use the key {} there", HEX[:32]),
        ("post to https:{} now", f"//example.com/api/webhooks/123/{RANDOM[:40]}"),
        ("key:\n{}\nthanks", PEM.replace(RANDOM[:64], "not-base64...")),
        ("key:\n{}\nthanks", PEM),
        ("key: {} thanks", PEM.replace("\n", "\\n")),
        ("key:\n{}\nand use uv", PEM[:161]),
    ],
    ids=lambda value: value[:12],
)
def test_our_own_patterns(template, secret):
    assert mask(template.format(secret)) == redact(template.format(secret)) == template.format("[redacted]")


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("mail with {} now", f"SG.{RANDOM[:22]}.{RANDOM[:43]}"),
        ("twilio {} now", "SK" + HEX[:32]),
        ("list {} now", HEX[:32] + "-us12"),
        ("bot {} now", f"M{RANDOM[:23]}.{RANDOM[:6]}.{RANDOM[:38]}"),
        ("store {} now", f"{RANDOM[:40]}/+{RANDOM[:44]}=="),
        ("repo {} now", "AKC" + RANDOM[:12]),
        ("pay {} now", "sq0csp-" + RANDOM[:43]),
        ("post to {} now", "https://hooks.slack.com/services/" + f"T01/B02/{RANDOM[:24]}"),
        ("aws key for ci, {} now", f"{RANDOM[:12]}/{RANDOM[:14]}/{RANDOM[:12]}"),
    ],
    ids=lambda value: value[:12],
)
def test_the_librarys_detectors(template, secret):
    assert redact(template.format(secret)) == template.format("[redacted]")


@pytest.mark.parametrize(
    "text",
    [
        "never log the password, and rotate the token: it expires",
        "the password is wrong, so use Bearer authentication",
        "password: str and token = get_token(user) and max_tokens=4096",
        "read API_KEY=$API_KEY or API_KEY=${KEY} or password=<yours> or api_key = os.environ['K']",
        "sorted(rows, key=len) with primary key: user_id_2024",
        f"revert {HEX[:40]} in 123e4567-e89b-42d3-a456-426614174000",
        "edit src/components/AccountSettingsPanel2/task-management-dashboard-v2.tsx",
        "open http://localhost:3000/@vite/client and git@example.com:acme/app.git and ssh://git@example.com/x",
        "the token lives in src/auth/useOAuth2TokenRefreshHandlerV2.ts, and mysql -p asks for it",
        f"the key change is {HEX[:40]}",
        "use sk-learn-compatible-estimators-only",
        "всегда запускай линтер, password: неверный",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "eyJ",
        "eyJa-",
        "sk-",
        "key=",
        "password: ",
        "://a:",
        "a1B",
        "curl ",
        "mysql ",
        "key for ",
        "bearer ",
        " ",
        "aws1key",
        PEM[:32],
        "A1.",
        "密码",
        "<password>",
        "|password|x|\n",
        "token 0a1b2c3d4e5f6a7b8c9d0e1f2 ",
    ],
)
def test_a_long_repetition_ends(unit):
    """At this length a quadratic pattern would run for minutes."""
    assert redact(unit * (100_000 // len(unit)) + " the end").endswith(" end")


@given(
    st.lists(
        st.sampled_from(["password", "TOKEN", "=", ": ", " ", '"', "://u:", "@", RANDOM[:20], "\n", "x"])
    )
)
def test_redacting_twice_changes_nothing_more(parts):
    once = redact("".join(parts))
    assert redact(once) == once
