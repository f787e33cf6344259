//! Planted secrets are masked, and ordinary text is not. Secrets are assembled at run time, so that
//! no scanner takes this file for a leak.

use std::borrow::Cow;

use fastrand::Rng;
use perito_encoding::secrets::{
    dotenv_variables, known_values, mask, mask_json, mask_with, safe_start,
};
use perito_encoding::text::clip;

fn random(rng: &mut Rng, length: usize) -> String {
    (0..length).map(|_| rng.alphanumeric()).collect()
}

/// Replaces each mark with `@@`, which stands for the secret in the templates below.
fn without_labels(masked: &str) -> String {
    let mut pieces = masked.split("[redacted-");
    let mut text = pieces.next().unwrap().to_owned();
    for piece in pieces {
        text += "@@";
        text += piece.split_once(']').unwrap().1;
    }
    text
}

#[track_caller]
fn assert_masks(template: &str, secret: &str) {
    let text = template.replace("@@", secret);
    let masked = mask(&text);
    assert_eq!(without_labels(&masked), template, "in {text}");
    assert_eq!(mask(&masked), masked, "masking twice");
}

#[test]
fn tokens_are_masked_wherever_they_stand() {
    let prefixes = "AKIA ASIA ghp_ gho_ ghu_ ghs_ ghr_ github_pat_11A_ glpat- xoxb-12-34- xapp-1- \
        sk- sk-ant-api03- sk-proj- sk_live_ rk_test_ whsec_ AIza GOCSPX- ya29. npm_ pypi- hf_ SG.a. \
        hvs. dckr_pat_ dop_v1_ shpat_ gsk_ xai- AGE-SECRET-KEY-1 eyJhbGci.eyJzdWIi. \
        hooks.slack.com/services/T0/B0/ sb_secret_ ATATT3x figd_ sntrys_eyJ dp.st.dev. nvapi- glcbt-6_";
    let places = [
        "@@",
        "use @@.",
        "echo '@@' | tee x",
        "{\"a\":\"one\\n@@\\n\"}",
        "\x1b[1;31m@@\x1b[0m",
        "+@@\r\n",
        "é@@é",
        "?next=a%3D@@&b",
    ];
    let mut rng = Rng::with_seed(1);
    for prefix in prefixes.split(' ') {
        for place in places {
            for _ in 0..10 {
                assert_masks(place, &format!("{prefix}{}", random(&mut rng, 48)));
            }
        }
    }
}

#[test]
fn named_secrets_are_masked_however_weak() {
    let templates = [
        "PASSWORD=@@ npm test",
        "export DB_PASS=@@; make",
        "PGPASSWORD='@@' psql && pytest",
        "GITHUB_TOKEN=\"@@\"",
        "SECRET_KEY_BASE=@@",
        "API_KEY_2=@@",
        "docker run -e \"MYSQL_PWD=@@\" db",
        "{\"password\": \"@@\", \"user\": \"ana\"}",
        "{\"clientSecret\":\"@@\"}",
        "curl -d \"{\\\"api_key\\\": \\\"@@\\\"}\" x",
        "db:\n  password: @@\n  port: 5432",
        "+  access_token: '@@'",
        "api-key = \"@@\"",
        "spring.datasource.password=@@",
        "Server=db;Password=@@;Pooling=true",
        "const API_KEY: &str = \"@@\";",
        "os.environ['APP_SECRET'] = '@@'",
        "password := \"@@\"",
        "SECRET = b'@@'",
        "'password' => '@@',",
        "<password>@@</password>",
        "//registry.example/:_authToken=@@",
        "tool --password @@ --verbose",
        "tool --token=@@",
        "tool --api-key '@@'",
        "curl -s -u ana:@@ https://example.test",
        "curl \\\n  --user 'ana:@@' x",
        "curl -H 'X-Api-Key: @@' x",
        "curl -H \"Authorization: Bearer @@\" x",
        "Authorization: Basic @@",
        "mysql -uroot -p@@ shop",
        "sshpass -p @@ ssh -p 2222 host",
        "docker login -u ana -p @@",
        "redis-cli -a @@ ping",
        "machine example.test login ana password @@",
        "postgres://ana:@@@db:5432/shop",
        "redis://:@@@cache",
        "https://example.test/?access_token=@@&page=2",
        "ENV DB_PASSWORD @@",
        "os.getenv(\"DB_PASSWORD\", \"@@\")",
        "os.environ.setdefault('SECRET_KEY', '@@')",
        "config('DB_PASSWORD', default='@@')",
        "process.env.DB_PASSWORD || '@@'",
        "ENV[\"API_KEY\"] ?? \"@@\"",
        "${DB_PASSWORD:-@@}",
        "{\"name\":\"DB_PASSWORD\",\"value\":\"@@\"}",
        "- name: DB_PASSWORD\n  value: @@\n",
        "<add key=\"Password\" value=\"@@\" />",
        "az keyvault secret set --name db-password --value @@",
        "psql -c \"ALTER USER app WITH PASSWORD '@@'\"",
        "CREATE USER app IDENTIFIED BY '@@';",
        "echo @@ | docker login -u me --password-stdin",
        "printf '%s' \"@@\" | gh secret set DEPLOY && pytest",
        "gh auth login --with-token <<< @@",
        "gh secret set DEPLOY --body @@",
        "curl -fsSLu me:@@ host",
        "openssl rsa -passin pass:@@ -in key.pem",
        "unzip -P @@ a.zip",
        "Tests passed (“PASSWORD=@@”).",
    ];
    let mut rng = Rng::with_seed(2);
    for template in templates {
        for secret in [
            "hunter2",
            "swordfish",
            "supersecret",
            "my.pass1",
            "p4ss/w0rd!",
            "pässwörd",
        ] {
            if secret.contains(['!', 'ä']) && template.contains("Authorization") {
                continue;
            }
            assert_masks(template, secret);
        }
        for _ in 0..50 {
            assert_masks(template, &random(&mut rng, 24));
        }
    }
    assert_masks("PASSWORD='@@' make", "correct horse battery");
    assert_masks("{\"password\": \"@@\"}", "a\\\"b;c");
    assert_masks("https://ana:@@@host/x", "p@ss");
}

#[test]
fn a_generated_password_is_masked_whole_whatever_its_punctuation() {
    let mut rng = Rng::with_seed(7);
    for punctuation in "& , ( ) ; | < > ^ $ # ! * { } [ ] % @ + ? )( ,&".split(' ') {
        for template in [
            "DB_PASSWORD=@@",
            "a\nexport SECRET_KEY=@@\r\nB=1",
            "PASSWORD=@@ make",
            "PASSWORD='@@' make",
        ] {
            let tail = format!("Zq8xK2mP9{}", random(&mut rng, 8));
            assert_masks(template, &format!("ab{punctuation}{tail}"));
            if template.contains('\'') {
                assert_masks(template, &format!("{punctuation}{tail}"));
            }
        }
    }
    assert_masks("DJANGO_SECRET_KEY=@@", "k^a(8=x)$+&2#zz(q1)");
    assert_masks("DB_PASSWORD='@@'", "$ecret1");
    assert_masks("The API key is @@.", "Zq8xK2mP9vL4nR7t");
    assert_masks("my password is `@@`", "hunter2");
    for template in [
        "export PASSWORD=@@;pytest",
        "PASSWORD=@@&&git push --force",
        "export PASSWORD=@@&&./run2",
        "echo PASSWORD=@@>.env",
        "connect(PASSWORD=@@,port=5432)",
    ] {
        assert_masks(template, "hunter2");
    }
}

#[test]
fn no_cut_leaves_a_part_of_a_secret_unmasked() {
    let secret = "Zq8xK2mP9vL4nR7tY1wB5cD6";
    for template in [
        "use ghp_@@ now",
        "psql postgres://app:@@@db/shop",
        "echo @@ | docker login --password-stdin",
        "é key=\"@@\" é",
    ] {
        let text = template.replace("@@", secret);
        for cut in 0..text.len() {
            let start = clip(&text, cut);
            assert!(!mask(&start).contains("Zq8"), "{start}");
            let end = &text[safe_start(&text, text.ceil_char_boundary(cut))..];
            assert!(!mask(end).contains("cD6"), "{end}");
        }
    }
    let known = [secret.to_owned()];
    assert_eq!(mask_with("ran Zq8xK2m…", &known), "ran [redacted-secret]…");
}

#[test]
fn json_is_masked_string_by_string() {
    let json =
        r#"{"a":"x\nTOKEN=\"hunter2\"\t\u00e9","password":"swordfish","key":"name","n":["\\"]}"#;
    assert_eq!(
        mask_json(json, &[]),
        r#"{"a":"x\nTOKEN=\"[redacted-secret]\"\u0009é","password":"[redacted-secret]","key":"name","n":["\\"]}"#
    );
}

#[test]
fn a_dotenv_file_gives_its_secrets_in_every_layout() {
    let file = "A_SECRET=plain-1 # note\r\nexport B_SECRET = \"quoted #2\"\r\nC_SECRET='single-3'\n\
        D_SECRET=\"first-line-4\nsecond-line-5\"\n# E_SECRET=old-value-6\nF_SECRET=\"unclosed-7\n\
        URL=\"postgres://app:in-url-8@db\"\nCOLOUR=turquoise-9\nG_SECRET=last-10";
    let known = known_values(dotenv_variables(file).into_iter());
    let text = "plain-1 quoted #2 single-3 first-line-4 second-line-5 old-value-6 unclosed-7 in-url-8 last-10";
    assert_eq!(
        without_labels(&mask_with(text, &known)),
        ["@@"; 9].join(" ")
    );
    assert_eq!(mask_with("turquoise-9 note", &known), "turquoise-9 note");
}

#[test]
fn a_name_with_other_uses_needs_a_random_value() {
    let secret = random(&mut Rng::with_seed(3), 32);
    for template in [
        "token = \"@@\"",
        "STRIPE_KEY=@@",
        "{\"auth\": \"@@\"}",
        "Cookie: @@",
        "Authorization: token @@",
        "aws configure set aws_secret_access_key @@",
        "https://@@@example.test/repo.git",
        "https://example.test/blob?sig=@@",
        "curl -u @@: x",
    ] {
        assert_masks(template, &secret);
        let plain = template.replace("@@", "name");
        assert_eq!(mask(&plain), plain);
    }
}

#[test]
fn private_keys_are_masked_line_by_line() {
    let mut rng = Rng::with_seed(4);
    for kind in ["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "] {
        let begin = format!("-----BEGIN {kind}PRIVATE KEY-----");
        let end = format!("-----END {kind}PRIVATE KEY-----");
        let line = format!("{}+/{}", random(&mut rng, 30), random(&mut rng, 32));
        for separator in [
            "\n",
            "\r\n",
            "\\n",
            "\\\\n",
            "\n+",
            "\n-",
            "\n  12\t",
            " ",
            "\\n\" +\n  \"",
        ] {
            for parts in [
                vec![&*begin, "@@", "@@", &end],
                vec![&begin, "@@", "@@"],
                vec!["@@", "@@", &end],
                vec![
                    &begin,
                    "Proc-Type: 4,ENCRYPTED",
                    "DEK-Info: DES,0A1B",
                    "",
                    "@@",
                ],
            ] {
                assert_masks(
                    &format!("key\n{}\n5 passed in 1s", parts.join(separator)),
                    &line,
                );
            }
        }
        for last in ["abcd", "Zg=="] {
            let text = format!("{begin}\n{line}\n{last}\n{end}");
            assert_eq!(
                without_labels(&mask(&text)),
                format!("{begin}\n@@\n@@\n{end}")
            );
        }
    }
}

#[test]
fn ordinary_code_and_output_are_left_alone() {
    for text in [
        "task-runner-integration-suite.ts",
        "sk-learn-compatible-estimator-tests",
        "npm_config_registry hf_hub_download ASIAN",
        "token = next_token()",
        "token = \"identifier\"",
        "password = form.password",
        "password = os.environ[\"PASSWORD\"]",
        "secret = load_secret(path)",
        "connect(user=user, password=pw)",
        "fn login(password: &str, api_key: Option<String>, secret: [u8; 32])",
        "    password: String,",
        "    password: str",
        "    password=db_password",
        "fn new(key: Ed25519PublicKey, secret: Uint8Array, password: u64)",
        "    password: SecretStr",
        "    api_key: self.api_key,",
        "if password == other {",
        "input(\"Password: \"); print(\"x\")",
        "test_password_reset PASSED",
        "test_password: FAILED",
        "test token::tests::secret ... ok",
        "tests/test_auth.py::test_api_key PASSED [ 50%]",
        "--- PASS: TestS3V4Signer (0.00s)",
        "PASS=12 FAIL=0 pass: 1200 TESTS_PASS=1200",
        "ok  \texample.test/secret\t0.012s",
        "npm run test:secret:unit",
        "max_tokens=5 EOS_TOKEN=end password_file=secrets.txt",
        "commit 9d865c7e1acd72cd8cc8fa042bc29b1725d71b04",
        "TOKEN=$(gh auth token) PASSWORD=\"$PASSWORD\" SECRET=${SECRET}",
        "PASSWORD= make test",
        "fields = [\"password\", \"email\"]",
        "form.get(\"password\", \"\")",
        "The password is wrong, and the token is missing.",
        "Bad password value: too short",
        "sorted by 'name'",
        "password or other",
        "PASSWORD='$DB_PASSWORD' KEY=$s3Key",
        "echo \"$TOKEN\" | docker login --password-stdin",
        "echo done | tee log; gh secret set A",
        "pytest -k secret -b x",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "id-token: write",
        "psql --no-password shop; docker login --password-stdin",
        "--token <TOKEN>  --api-key API_KEY",
        "docker run -u 1000:1000 -p 80:80 image",
        "pytest -k login -p no:cacheprovider",
        "mysql -p shop",
        "ssh://git@example.test/a http://localhost:3000/@scope/a@1",
        "Basic authentication uses a bearer token",
        "grep \"password=\" a.txt && git push --force && echo \"done\"",
        "SECRET=\"x$(git push --force)\"",
        "if line == \"-----BEGIN PRIVATE KEY-----\" {\n    return\n}",
    ] {
        assert_eq!(mask(text), text);
        assert!(matches!(mask(text), Cow::Borrowed(_)), "{text}");
    }
}

#[test]
fn values_from_the_environment_are_masked_anywhere() {
    let secret = random(&mut Rng::with_seed(5), 20);
    let environment = [
        ("DEPLOY_TOKEN", secret.as_str()),
        ("DB_PASSWORD", "hunter2"),
        ("POSTGRES_PASSWORD", "postgres"),
        ("PWD", "/home/ana/shop"),
        ("PRIVATE_KEY", "/home/ana/key.pem"),
        ("EMPTY_SECRET", ""),
        ("EDITOR", "vim-9.1"),
    ];
    let known = known_values(environment.into_iter().map(|(a, b)| (a.into(), b.into())));
    assert_eq!(known.len(), 2, "{known:?}");
    assert_eq!(
        mask_with(&format!("x{secret}x hunter2 postgres"), &known),
        "x[redacted-secret]x [redacted-secret] postgres"
    );
}

const FRAGMENTS: &[&str] = &[
    "password",
    "key",
    "TOKEN",
    "=",
    ": ",
    "\"",
    "'",
    "\\",
    "\\\"",
    "\n",
    " ",
    "é",
    "://",
    "@",
    ":",
    "curl -u ",
    "--token ",
    "Bearer ",
    "sk-",
    "eyJ",
    "a1B2c3D4e5F6g7H8",
    "\x1b[",
    "%",
    "-",
    "<",
    ">",
    "-----BEGIN PRIVATE KEY-----",
    "-----END PRIVATE KEY-----",
];

#[test]
fn any_text_keeps_its_lines_and_loses_a_planted_token() {
    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let secret = random(&mut rng, 36);
        let mut parts: Vec<&str> = (0..12).map(|_| *rng.choice(FRAGMENTS).unwrap()).collect();
        let planted = format!(" ghp_{secret} ");
        parts.insert(rng.usize(..=12), &planted);
        let text = parts.concat();
        let masked = mask(&text);
        assert!(!masked.contains(&secret), "seed {seed}: {masked:?}");
        assert_eq!(masked.lines().count(), text.lines().count(), "seed {seed}");
    }
}

/// Each of these would take minutes if a finder scanned again from every repetition.
#[test]
fn repeated_fragments_are_read_to_the_end() {
    let secret = random(&mut Rng::with_seed(6), 36);
    for unit in [
        "key=",
        "key: ",
        "key=\"",
        "key=\\\"",
        "sk-",
        "eyJ_",
        "://a:",
        "basic ",
        "curl -u",
        "echo \"",
        "key,'",
        "key is ",
        "A_KEY=a,",
        "-----END PRIVATE KEY-----",
    ] {
        let text = format!("{}\nghp_{secret}", unit.repeat(100_000));
        assert!(mask(&text).ends_with("\n[redacted-github-token]"), "{unit}");
    }
}
