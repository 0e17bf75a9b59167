"""Invented secrets in the forms that people paste them in, and ordinary text that resembles them."""

import random
import string


def generated(length, seed, alphabet=string.ascii_letters + string.digits):
    """Made when the tests run, so that no scanner takes this file for a leak."""
    return "".join(random.Random(seed).choices(alphabet, k=length))


def hexadecimal(length, seed):
    return generated(length, seed, "0123456789abcdef")


def uuid(seed):
    return "-".join(hexadecimal(length, seed + n) for n, length in enumerate((8, 4, 4, 4, 12)))


def forms(secret, templates):
    """One form a line. `§` stands for the secret, and `¶` for a line break."""
    return [(line.strip().replace("¶", "\n"), secret) for line in templates.strip().splitlines()]


def texts(lines):
    filled = lines.replace("<40>", hexadecimal(40, 90)).replace("<64>", hexadecimal(64, 91))
    filled = filled.replace("<uuid>", uuid(92)).replace("<random>", generated(24, 97))
    return [line.strip().replace("¶", "\n") for line in filled.strip().splitlines()]


PASSWORDS_IN_MARKUP = """
    DB_PASSWORD=§
    export SMTP_PASS="§"
    PGPASSWORD=§ psql -h db
    $env:ADMIN_PASSWORD = '§'
    ENV MYSQL_ROOT_PASSWORD §
    **Password:** §
    **Password**: `§`
    - *password*: **§**
    Password:¶§
    password:¶¶```¶§¶```
    ## Password¶§
    password: |¶  §¶host: db
    <password>§</password>
    <db:Password type="plain">§</db:Password>
    <password>¶  §¶</password>
    <add key="MailPassword" value="§" />
    <property name="password"><value>§</value></property>
    <key>Password</key>¶<string>§</string>
    <tr><td>Password</td><td>§</td></tr>
    password: str = "§"
    const dbPassword: string = '§';
    var password string = "§"
    let password: &str = "§";
    password := "§"
    define('DB_PASSWORD', '§');
    os.environ.setdefault("ADMIN_PASSWORD", "§")
    config["password"] = "§"
    connect(user="app", passwd="§")
    ds.setPassword("§");
    'password' => '§',
    if password == "§":
    - name: DB_PASSWORD¶  value: §
    {"name": "REDIS_PASSWORD", "value": "§"}
    {\\"password\\": \\"§\\"}
    user: ana¶pass: §
    user ana pass §
    pw: §
    spring.datasource.password=§
    | Password | § |
    | user | password |¶|---|---|¶| ana | § |¶
    name,password,role¶ana,§,admin
    deploy --db-password § --force
    keytool -storepass § -list
    redis-cli -h cache -a §
    sqlcmd -S db -U sa -P §
    machine example.com login ana password §
    CREATE USER app IDENTIFIED BY '§';
    ALTER ROLE app WITH PASSWORD '§';
    app:§@tcp(db:3306)/shop
    the password for the box in the hall is §
    I changed the admin password to § yesterday
    use § as the password
    log in with ana / § and look
    the credentials are ana:§
    requests.get(url, auth=("ana", "§"))
    password (staging): §
"""
PASSWORDS_IN_LANGUAGES = """
    la contraseña es §
    la clave del servidor: §
    a senha do banco é §
    das Passwort lautet §
    Datenbankkennwort: §
    le mot de passe est « § »
    mot de passe : §
    la parola d'ordine è §
    het wachtwoord is §
    hasło do bazy to §
    lösenordet är §
    ŞİFRE: §
    пароль от базы §
    заходи с паролем §
    数据库密码是§，别提交
    密碼：§
    パスワードは§です
    비밀번호는 §입니다
    mật khẩu là §
    kata sandi: §
    كلمة المرور: §
    पासवर्ड § है
"""
LABELLED_IDS = """
    the token for CI is §
    here is my access token, keep it safe: §
    Token:¶§
    "secret": "§"
    X-Api-Key: §
    <apiKey>§</apiKey>
    la clave de la API es §
    minha chave: §
    der Schlüssel ist §
    la clé est §
    вот ключ §
    密钥是§
    APIキーは§です
    API 키는 §입니다
    § is the deploy token
    | service | token |¶|---|---|¶| mail | § |¶
"""
RANDOM_STRINGS = """
    §
    try § instead
    MAPS=§
    {"x": "§"}
    https://api.example.com/v2/§/blocks
    https://example.com/cb?code=§&next=home
"""
SECRETS = [
    *forms("Xk2a" + "(9!", "DB_PASSWORD=§\n**Password:** §\npass: §"),
    *forms("Plum" + "tree47!", PASSWORDS_IN_MARKUP + PASSWORDS_IN_LANGUAGES.lstrip()),
    *forms("w8#Tq" + "z!4rB", PASSWORDS_IN_MARKUP + PASSWORDS_IN_LANGUAGES.lstrip()),
    *forms(
        "marma" + "lade",
        "<password>§</password>\npassword: str = '§'\npass: §\nPasswort: §\nthe password is '§'",
    ),
    *forms(
        "sword" + "fish", "ALTER ROLE app WITH PASSWORD '§';\nmachine api.example.com login bob password §"
    ),
    *forms("tiger" + "123", 'process.env.JWT_SECRET || "§"'),
    *forms("Tiger" + ".Lily", "password: §"),
    *forms("red fox " + "old barn", 'password = "§"\npassphrase: §'),
    *forms("804" + "417", "PIN: §\nthe passcode is §\n密码是§"),
    *forms(hexadecimal(40, 1), LABELLED_IDS),
    *forms(hexadecimal(64, 2), LABELLED_IDS),
    *forms(uuid(3), LABELLED_IDS),
    *forms(generated(32, 10), RANDOM_STRINGS),
    *forms(generated(32, 11, string.ascii_lowercase + string.digits), RANDOM_STRINGS),
    *forms(
        f"{generated(13, 12)}/{generated(7, 13)}+{generated(18, 14)}",
        "[redacted] §\n[redacted],§\n[redacted]¶§",
    ),
    *forms("AA" + generated(33, 15), "https://api.telegram.org/bot7301948265:§/sendMessage\n7301948265:§"),
]

ORDINARY = texts("""
    the token expires after an hour
    pass: all 12 tests
    keep the password column in utf8mb4
    use the design token: spacing-4
    All checks pass: **48 unit + 7 browser**
    --- PASS: TestLogin2FA (0.02s)
    first-pass: rename only
    pin numpy==2.1.3 and pin: actions/checkout@v4
    add a primary key id
    the primary key is <uuid>
    cache key: <64>
    revert <40>
    token refresh broke in <40>
    fix the token parser, see commit <40>
    <40> Fix the token parser
    resume session <uuid>
    {"sessionId": "<uuid>", "tokens": 1200}
    "integrity": "sha512-<random><random><random>=="
    example.com/mod v1.2.0 h1:<random><random>=
    tokenizers==0.20.1 --hash=sha256:<64>
    image: app@sha256:<64>
    tool call toolu_01<random> failed
    see https://docs.example.com/document/d/<random>/edit
    https://example.com/acme/token-service/commit/<40>
    /var/folders/zq/k3j9x0q15vz8w7r2m6c4b1n80000gn/T/build
    dist/assets/index-<random>.js
    rename findCheckpointsOnBranchV2 to TestParseRFC3339WithOffset
    hash the password with argon2id, never with sha256 or PBKDF2
    the password field needs 12px more padding
    the password must have 8-64 characters
    password reset is in src/auth/reset2.ts:41
    PASSWORD_MIN_LENGTH=12
    DB_PASSWORD_FILE=/run/secrets/db
    DB_PASSWORD=¶DB_HOST=db1
    password: ${{ secrets.DB_PASSWORD }}
    password: z.string().min(8)
    password = request.form["password"]
    password: Optional[str] = None
    connect(user=user, password=password)
    <input type="password" name="password" />
    fields = ["password", "email"]
    "password": "Enter your password"
    docker login --password-stdin
    PWD=/home/ana/shop
    const token = await getToken();
    max_tokens: 128000
    token_type: "bearer"
    API_KEY=your-key-here
    <li key={item.id}>
    the login page at app/login2 is slow
    | name | password |¶|---|---|¶| ana | required |¶
    la contraseña es obligatoria
    das Passwort ist abgelaufen
    пароль должен быть не короче 12 символов
    密码不能为空
    パスワードは8文字以上です
""")

# Written after the masking had been tuned on the forms above.
SECRETS += [
    *forms(
        "Gr4nite" + "$hore",
        """
    [database]¶passwd = §
    let adminPwd = "§"
    private static final String DB_PASS = "§";
    :password => "§"
    password <- "§"
    (def db-password "§")
    ansible_become_pass: §
    --set auth.rootPassword=§
    variable "db_password" {¶  default = "§"¶}
    ParameterKey=DBPassword,ParameterValue=§
    <input name="password" value="§">
    await page.fill('#password', '§')
    cy.get('[name=password]').type('§')
    Server=db;Uid=app;Password=§;Encrypt=true
    ConvertTo-SecureString "§" -AsPlainText
    echo "§" | docker login -u ana --password-stdin
    _Password_ — §
    > Password:¶> §
    Username: ana Password: §
    wifi pwd is §
    Your temporary password has been set to: §
    ok the new password should be §, don't write it down
    password?¶§
    db.example.com:5432:shop:app:§
    usuario ana y contraseña §
    minha senha nova: '§'
    Zugangsdaten: ana / §
    mon mdp c'est §
    новый пароль — §
    管理员密码改成 § 了
    パスワード：「§」
    DB 비번 § 써
    salasana on §
    heslo je §
    ο κωδικός είναι §
    הסיסמה היא §
""",
    ),
    *forms(
        "otter" + "pond",
        """
    POSTGRES_PASSWORD: §
    password = '§'
    Contraseña: §
    пароль: §
    **Password:** §
    密码：§
""",
    ),
    *forms(
        hexadecimal(40, 31),
        """
    Authorization: token §
    use this token when you call the API: §
    gh token -> §
    токен для бота §
    トークン: §
    curl -H "PRIVATE-TOKEN: §" host
    client_secret:¶  §
    my datadog app key §
""",
    ),
    *forms(
        uuid(32),
        """
    heroku key `§`
    api-sleutel: §
    klucz API to §
    headers = {"x-functions-key": "§"}
    Client(api_key="§")
    LICENSE_KEY §
""",
    ),
    *forms(
        generated(40, 33),
        """
    aws configure set x §
    id,secret¶[redacted],§
    new Client("§")
    wss://rpc.example.com/ws/§
""",
    ),
    *forms(
        generated(20, 34) + "-" + generated(9, 35) + "_" + generated(12, 36),
        """
    paste § there
    https://example.com/bot55:§/getMe
""",
    ),
]
ORDINARY += texts("""
    the password test fails on Python3.12 only
    we store the password hash in users_v2
    reset the password via /api/v2/reset
    passwords use bcrypt(12) here
    password = hash_password(raw)
    def login(user: str, password: str) -> Token:
    password: faker.internet.password(),
    the token count went from 12000 to 9000
    secret: true
    tokens: 15k in, 2k out
    key: user_settings_v2
    press the F12 key
    Key files: src/a.ts, src/b2.ts
    git cherry-pick <40> for the token fix
    the key commit is <40>
    checksum = "<64>"
    job <uuid> failed with a missing key
    KeyError: '<uuid>'
    tests pass in 12.4s on node20
    Pass 2: cleanup
    login fails with HTTP/1.1 401
    auth: oauth2-proxy
    la clave primaria es user_id
    a senha deve ter 8 caracteres
    le mot de passe est incorrect
    密钥不要提交到 git
    비밀번호는 필수입니다
    Password: required
    pod api-7d9f8b6c5d-x2k9q restarted
    password input uses h-10 and w-1/2
""")
