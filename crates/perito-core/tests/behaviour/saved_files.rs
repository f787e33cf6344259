//! Files as people really save them.

use perito_core::report::Format;
use perito_core::{Certificate, FileKind, Signer, SignerList, TrustError, Verdict, text};
use perito_testkit::authority::Authority;
use perito_testkit::dunstan::Record;
use perito_testkit::proctor::{self, Run};
use perito_testkit::{Key, Ledger, Packet, dsse, examples, json, saved};
use serde_json::Value;

use crate::support::*;

const LFS_POINTER: &str =
    "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n";
const WEB_PAGE: &str =
    "\n\n<!DOCTYPE html>\n<html lang=\"en\"><head><title>shop/x.proofpack.json at main</title>";

#[test]
fn every_format_gives_the_clean_files_report() {
    let key = Key::sender();
    let ledger = Ledger::started().bash("echo año 😀");
    let receipt = proctor::sign(Run::honest().receipt(), &key);
    let files: [&dyn AsFile; 5] = [
        &Packet::of(&ledger),
        &ledger,
        &receipt,
        &Record::typical(true).statement(),
        &dsse::sign(&dsse::provenance("a", b"a"), &key),
    ];
    for file in files {
        let clean = verify(file);
        assert_valid(&clean);
        for (how, bytes) in saved::variants(str::from_utf8(&file.bytes()).unwrap()) {
            assert_eq!(verify(&bytes), clean, "{:?} with {how}", clean.format);
        }
    }
}

#[test]
fn base64_may_be_written_with_json_escapes() {
    let file = String::from_utf8(Packet::of(&examples::careful_work()).file()).unwrap();
    assert_eq!(
        verify(
            &file
                .replace('/', "\\/")
                .replace('=', "\\u003d")
                .replace('+', "\\u002B")
        )
        .verdict,
        Verdict::Verified
    );
}

#[test]
fn keys_lists_certificates_and_signatures_survive_saving() {
    let key = Key::sender();
    let root = Authority::default().certificates().remove(2);
    let resaved = |text: &str| {
        saved::variants(text)
            .into_iter()
            .map(|(how, bytes)| (how, text::decode(&bytes).into_owned()))
    };
    let forms = [
        key.id().to_uppercase(),
        key.base64(),
        key.openssh() + " a comment",
        key.pem(),
        saved::pem("PUBLIC KEY", &key.spki(), 20),
    ];
    for (how, text) in forms
        .iter()
        .flat_map(|form| resaved(&format!(" {form} \n")))
    {
        assert_eq!(
            Signer::from_key(&text).map(|signer| signer.key_id().to_string()),
            Ok(key.id()),
            "{how}: {text}"
        );
    }
    for (how, text) in resaved(&format!("# Signers\nci@example.com {}\n", key.openssh())) {
        assert_eq!(SignerList::parse(&text).unwrap().signers.len(), 1, "{how}");
    }
    for (how, bytes) in [16, 64, 76, 9999]
        .iter()
        .flat_map(|width| saved::variants(&saved::pem("CERTIFICATE", &root, *width)))
    {
        assert_eq!(
            Certificate::read_all(&bytes).unwrap()[0].der(),
            root,
            "{how}"
        );
    }
    let (record, signature) = Record::typical(true).signed(&key);
    let on_one_line = signature
        .replace('\n', "")
        .replace("SIGNATURE-----U", "SIGNATURE-----\nU")
        .replace("-----END", "\n-----END");
    for (how, text) in resaved(&signature).chain([("one line", on_one_line)]) {
        assert_eq!(
            verify_signed(&record, &text, &trusting(&key)).verdict,
            Verdict::Verified,
            "{how}"
        );
    }
}

#[test]
fn a_failed_download_is_named_and_not_called_tampering() {
    let packet = String::from_utf8(Packet::of(&Ledger::started()).file()).unwrap();
    let cases = [
        (String::new(), "empty"),
        (" \r\n".into(), "empty"),
        (WEB_PAGE.into(), "HTML page"),
        (LFS_POINTER.into(), "Git LFS"),
        (Key::sender().openssh(), "a key or a signer list"),
        (Key::sender().ssh_signature("a", b"a"), "detached signature"),
        (Authority::default().root_pem(), "a certificate"),
        (format!("```json\n{packet}```\n"), "Markdown code block"),
        (
            format!("```\n{}```\n", Ledger::started().text()),
            "Markdown code block",
        ),
        (packet[..300].into(), "cut short"),
        (format!("{}\n", &packet[..300]), "cut short"),
        (packet[..packet.len() - 2].into(), "cut short"),
        (
            format!("{}\n{}", &packet[..300], &packet[300..]),
            "wrapped a long line",
        ),
        (
            format!(
                "{:#}\n{:#}\n",
                Ledger::started().event_at(0),
                Ledger::started().event_at(0)
            ),
            "re-indented",
        ),
        ("{\0}\0\n\0\n\0".into(), "UTF-16"),
    ];
    for (file, cause) in cases {
        let report = verify(&file);
        assert_eq!(
            (report.verdict, report.format),
            (Verdict::Invalid, None),
            "{cause}: {file:.40}"
        );
        assert_mentions(&failure(&report).message, cause);
        assert!(
            !["tamper", "changed", "altered"]
                .iter()
                .any(|word| format!("{:?}", report.answers).contains(word)),
            "{cause}: {file:.40}"
        );
    }
    for file in [WEB_PAGE, LFS_POINTER] {
        assert!(matches!(
            Signer::from_key(file),
            Err(TrustError::Misfiled(_))
        ));
        assert!(matches!(
            SignerList::parse(file),
            Err(TrustError::Misfiled(_))
        ));
        assert!(matches!(
            Certificate::read_all(file.as_bytes()),
            Err(perito_core::CertificateFileError::Misfiled(_))
        ));
    }
}

#[test]
fn a_wrong_kind_of_file_is_named() {
    let packet = Packet::of(&Ledger::started()).file();
    let once = perito_testkit::base64(&packet);
    let cases = [
        ("a PNG", b"\x89PNG\r\n\x1a\n\0\0".to_vec(), "picture"),
        (
            "a JPEG",
            b"\xff\xd8\xff\xe0\0\x10JFIF\0".to_vec(),
            "picture",
        ),
        ("a PDF", b"%PDF-1.7".to_vec(), "PDF"),
        (
            "a private key",
            saved::pem("PRIVATE KEY", &[0; 48], 64).into(),
            "private key",
        ),
        (
            "a certificate in DER",
            Authority::default().certificates().remove(0),
            "certificate",
        ),
        ("a key in DER", Key::sender().spki(), "a key"),
        ("base64", once.clone().into(), "base64"),
        (
            "base64 twice",
            perito_testkit::base64(&once).into(),
            "base64",
        ),
    ];
    for (case, file, words) in cases {
        let text = verify(&file).answers.intact.text;
        assert!(text.contains(words), "{case}: {text}");
    }
}

#[test]
fn a_signature_over_a_saved_copy_of_a_record_is_refused_with_the_cause() {
    let key = Key::sender();
    let (record, _) = Record::typical(true).signed(&key);
    let canonical = String::from_utf8(perito_testkit::dunstan::canonical(&record)).unwrap();
    let copies = [
        ("a final CRLF", canonical + "\r\n", true),
        (
            "indented with CRLF",
            format!("{record:#}\n").replace('\n', "\r\n"),
            true,
        ),
        ("other content", "{}".to_owned(), false),
    ];
    for (case, copy, is_named) in copies {
        let report = verify_signed(
            &record,
            &key.ssh_signature("dunstan-record", copy.as_bytes()),
            &trusting(&key),
        );
        assert_eq!(
            (
                report.verdict,
                report.answers.intact.text.contains("line ends")
            ),
            (Verdict::Invalid, is_named),
            "{case}"
        );
    }
}

#[test]
fn a_files_kind_follows_from_its_content() {
    let kind = |bytes: &[u8]| match FileKind::of("renamed.txt", bytes) {
        FileKind::Evidence => "evidence",
        FileKind::Ledger => "ledger",
        FileKind::Signature => "signature",
        FileKind::Signers => "signers",
        FileKind::Certificates => "certificates",
        FileKind::SigstoreRoot => "Sigstore root",
        FileKind::PrivateKey => "private key",
        FileKind::Transcript => "transcript",
        FileKind::Other => "other",
    };
    for (name, bytes) in examples::files([1; 32]) {
        let expected = match name
            .rsplit_once('.')
            .map_or("pub", |(_, extension)| extension)
        {
            _ if name.contains("ledger") => "ledger",
            _ if name.contains("transcript") => "transcript",
            "pub" => "signers",
            "pem" => "certificates",
            "sig" => "signature",
            "md" => "other",
            _ => "evidence",
        };
        assert_eq!(kind(&bytes), expected, "{name}");
    }
    assert_eq!(
        [kind(b"{\"cut"), kind(b"{\"a\":1}\n{\"a\":2}\n")],
        ["evidence", "other"]
    );
}

#[test]
fn a_look_alike_is_not_taken_for_evidence_and_damaged_evidence_still_is() {
    let format = |value: &Value| verify(value).format;
    let strangers = [
        json!({ "record": "dunstan", "signature": 1 }),
        json!({ "record": {}, "signature": "SSH SIGNATURE" }),
        json!({ "record": "a", "signature": "b" }),
        json!({ "runId": "1" }),
        json!({ "ledger": { "chain": [] } }),
        json!({ "payload": "" }),
        json!({ "envelope": {} }),
    ];
    for value in strangers {
        assert_eq!(format(&value), None, "{value}");
    }
    let damaged = [
        (
            json!({ "record": "dunstan", "signature": "" }),
            Format::DunstanRecord,
        ),
        (
            json!({ "record": "", "signature": "SSH SIGNATURE" }),
            Format::DunstanRecord,
        ),
        (
            json!({ "runId": "1", "ledger": { "chain": [] } }),
            Format::ProctorReceipt,
        ),
        (
            json!({ "tool": { "name": "proctor" } }),
            Format::ProctorReceipt,
        ),
    ];
    for (value, expected) in damaged {
        assert_eq!(format(&value), Some(expected), "{value}");
    }
    assert_mentions(
        &verify(&dsse::provenance("a", b"a")).answers.intact.text,
        "bare in-toto statement",
    );
    assert_mentions(&failure(&verify(&json!({}))).message, "no kind of evidence");
}
