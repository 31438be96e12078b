//! In the samples, `§` stands for a secret and `⏎` for a line break. The secrets are made up here,
//! so that no scanner takes these files for a leak.

use fastrand::Rng;

use super::{MARK, redact};

const HEX: &str = "0123456789abcdef";
const BASE64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn made_of(random: &mut Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(*random.choice(alphabet.as_bytes()).unwrap())).collect()
}

#[track_caller]
fn check(forms: &str, secrets: &[impl AsRef<str>]) {
    let mut wrong = Vec::new();
    for form in forms.lines().map(|line| line.replace('⏎', "\n")) {
        let expected = form.replace('§', MARK);
        let texts = secrets.iter().map(|secret| form.replace('§', secret.as_ref()));
        let results = texts.chain([expected.clone()]).map(|text| redact(&text).into_owned());
        wrong.extend(results.filter(|result| *result != expected).take(1));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_named_password_goes_and_the_rest_stays() {
    let passwords = ["Winter2366!", "Sesame.42", "hunter22", "Tr0ub4dor&3", "P@ssw0rd", "x9Tq4bZ1"];
    check(include_str!("samples/passwords.txt"), &passwords);
    check("password: §\npassword = §\nthe password is §", &["CorrectHorseBattery", "12345678"]);
    check("password=§\nAPI_TOKEN=§ make\n\"password\": \"§\"\n  DB_PASSWORD: §", &["opensesame"]);
    check("user.setPassword(\"§\")\npassword: §", &["Winter2366!", "Winter.Time2366!"]);
    check("DB_PASSWORD=§ && make", &["open&ses;ame"]);
    check("DB_PASSWORD=\"§\"", &["open sesame, señor"]);
}

#[test]
fn a_named_key_goes_and_the_rest_stays() {
    let (mut random, mut keys) = (Rng::with_seed(1), Vec::new());
    for _ in 0..20 {
        keys.extend([32, 40, 64].map(|length| made_of(&mut random, HEX, length)));
        keys.extend([40, 120, 600].map(|length| made_of(&mut random, BASE64, length)));
        keys.push([8, 4, 4, 4, 12].map(|length| made_of(&mut random, HEX, length)).join("-"));
    }
    check(include_str!("samples/keys.txt"), &keys);
    check("SENTRY_DSN=https://§@o1.example.com/2\ngh secret set CI --body §", &keys[..1]);
}

#[test]
fn sentences_and_code_are_left_alone() {
    check(include_str!("samples/kept.txt"), &[""]);
}

#[test]
fn a_setting_goes_whatever_text_comes_before_its_line() {
    let pieces = "token|PASSWORD|=|:| |\"|'|\\|://|@|é|🎉|密码|\n|ab12cd34|sk-|eyJ|.|--secret|Bearer|\
        -----BEGIN| PRIVATE KEY-----| -u |curl|Cookie: |mysql -p| for | is |**|&|value";
    let pieces: Vec<_> = pieces.split('|').collect();
    let mut random = Rng::with_seed(1);
    for _ in 0..3_000 {
        let noise: String =
            (0..random.usize(..60)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let text = format!("{noise}\nthen run DB_PASSWORD=Winter2366! make");
        assert!(redact(&text).ends_with("\nthen run DB_PASSWORD=[redacted] make"), "{text:?}");
    }
}
