//! `perito seal --tsa`, against an authority of our own on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::Stdio;
use std::thread;

use perito_testkit::authority::Authority;
use perito_testkit::authority::asn1::{integer, null, octets, oid, sequence, truth};

use super::workplace::{PACKET, Workplace};
use crate::support::Ran;

/// Makes a whole HTTP answer from the digest in a request.
type Answer = fn(&[u8]) -> Vec<u8>;

/// Serves requests for as long as the tests run, and returns its port.
fn serve(answer: Answer) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let mut head = String::new();
            while stream.read_line(&mut head).unwrap() > "\r\n".len() {}
            if head.is_empty() {
                continue;
            }
            assert!(
                head.starts_with("POST ") && head.contains("application/timestamp-query"),
                "{head}"
            );
            let mut query = [0; 59];
            stream.read_exact(&mut query).unwrap();
            let digest = &query[24..56];
            let sha256 = sequence(&[oid("2.16.840.1.101.3.4.2.1"), null()]);
            let imprint = sequence(&[sha256, octets(digest)]);
            assert_eq!(query[..], sequence(&[integer(1), imprint, truth()]));
            // The client may hang up early. If it does not, the connection stays open.
            let _ = stream.get_mut().write_all(&answer(digest));
            let _ = stream.read_to_end(&mut Vec::new());
        }
    });
    port
}

fn http(status: &str, body: &[u8]) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    [head.as_bytes(), body].concat()
}

fn good(digest: &[u8]) -> Vec<u8> {
    http("200 OK", &Authority::default().response_to_digest(digest))
}

fn place_with_work() -> Workplace {
    let place = Workplace::new();
    place.sh("perito run -- true").exits(0);
    place
}

fn seal(place: &Workplace, url: &str) -> Ran {
    place.sh(&format!("perito seal --yes --tsa '{url}'"))
}

#[track_caller]
fn assert_timestamp_verifies(place: &Workplace) {
    std::fs::write(
        place.project().join("../root.pem"),
        Authority::default().root_pem(),
    )
    .unwrap();
    place
        .sh(&format!(
            "perito verify {PACKET} --allowed-signers .perito/allowed_signers --tsa-certs ../root.pem --require timestamp"
        ))
        .exits(0);
}

#[test]
fn a_good_answer_gives_a_timestamp_that_verifies() {
    let place = place_with_work();
    seal(
        &place,
        &format!("http://ana:hunter2@127.0.0.1:{}/tsr", serve(good)),
    )
    .exits(0);
    assert_timestamp_verifies(&place);
    let packet = std::fs::read_to_string(place.project().join(PACKET)).unwrap();
    assert!(!packet.contains("hunter2"), "the address is published");
}

#[test]
fn a_bad_answer_leaves_the_earlier_packet_alone() {
    let cases: [(&str, Answer); 9] = [
        ("HTTP 500", |_| http("500 Oops", b"")),
        ("redirect", |_| http("307 Moved\r\nLocation: /other", b"")),
        ("not an RFC 3161 timestamp", |_| http("200 OK", b"<html>")),
        ("not an RFC 3161 timestamp", |_| {
            http("200 OK", &sequence(&[sequence(&[integer(0)])]))
        }),
        ("refused", |_| {
            http("200 OK", &sequence(&[sequence(&[integer(2)])]))
        }),
        ("larger than", |_| http("200 OK", &vec![0; 1 << 20])),
        // A timestamp of something else.
        ("no good", |_| good(&[7; 32])),
        // A spoiled signature.
        ("no good", |digest| {
            let mut answer = good(digest);
            *answer.last_mut().unwrap() ^= 1;
            answer
        }),
        // A signer that may not make timestamps.
        ("no good", |digest| {
            let authority =
                Authority::default().with(|authority| authority.chain[0].purposes.clear());
            http("200 OK", &authority.response_to_digest(digest))
        }),
    ];
    let place = place_with_work();
    place.sh("perito seal --yes").exits(0);
    let earlier = std::fs::read(place.project().join(PACKET)).unwrap();
    for (index, (message, answer)) in cases.into_iter().enumerate() {
        let url = format!("http://127.0.0.1:{}/case-{index}", serve(answer));
        seal(&place, &url).exits(2).says(message);
        assert!(
            std::fs::read(place.project().join(PACKET)).unwrap() == earlier,
            "{url}"
        );
    }
}

#[test]
fn an_authority_that_never_answers_is_given_up_on() {
    let place = place_with_work();
    seal(
        &place,
        &format!("http://127.0.0.1:{}", serve(|_| Vec::new())),
    )
    .exits(2)
    .says("did not answer");
    assert!(!place.project().join(PACKET).exists());
}

#[test]
fn only_http_addresses_are_accepted() {
    let place = place_with_work();
    for url in ["", "not a url", "file:///root.pem"] {
        seal(&place, url).exits(2).says("http:// or https://");
    }
}

/// Node puts TLS in front of the port in its argument, and prints its own. It ends with its input.
const TLS_FRONT: &str = "
    const options = { key: fs.readFileSync(`../tls.key`), cert: fs.readFileSync(`../tls.pem`) };
    const server = tls.createServer(options, (client) => {
        client.on(`error`, () => {}).pipe(net.connect(process.argv[1], `127.0.0.1`)).pipe(client);
    });
    server.listen(0, `127.0.0.1`, () => console.log(server.address().port));
    process.stdin.on(`end`, process.exit).resume();";

#[test]
fn https_needs_a_certificate_that_is_trusted() {
    let place = place_with_work();
    place
        .sh(
            "openssl req -x509 -newkey rsa:2048 -nodes -keyout ../tls.key -out ../tls.pem -subj /CN=test \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE",
        )
        .exits(0);
    let mut front = place
        .command("bash")
        .args(["-c", &format!("exec node -e '{TLS_FRONT}' {}", serve(good))])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut port = String::new();
    BufReader::new(front.stdout.take().unwrap())
        .read_line(&mut port)
        .unwrap();
    let command = format!("perito seal --yes --tsa https://127.0.0.1:{}", port.trim());

    place.sh(&command).exits(2).says("certificate");
    place
        .sh(&format!("SSL_CERT_FILE=../tls.key {command}"))
        .exits(2)
        .says("SSL_CERT_FILE");
    place
        .sh(&format!("SSL_CERT_FILE=../tls.pem {command}"))
        .exits(0);
    assert_timestamp_verifies(&place);
    front.wait().unwrap();
}

#[cfg(target_os = "linux")]
#[test]
fn only_asking_for_a_timestamp_opens_a_socket() {
    let place = Workplace::new();
    let mut session = place.claude("one");
    session.mend();
    session.bash("git commit -qam Fix");
    session.stop("Fixed.");
    assert_eq!(place.socket_calls("seal --yes"), [""; 0]);
    // This also shows that the trace would catch a socket.
    let with_timestamp = format!("seal --yes --tsa http://127.0.0.1:{}", serve(good));
    let calls: Vec<String> = place.socket_calls(&with_timestamp);
    assert!(calls.iter().any(|call| call.contains("AF_INET")));

    // The packet now names an authority, which no reader may call.
    let trust = "--allowed-signers .perito/allowed_signers";
    for arguments in [
        format!("verify {PACKET} {trust}"),
        format!("verify {PACKET} {trust} --repo ."),
        format!("show {PACKET} {trust}"),
        "review ~/.local/share/perito/projects/*/ledger.jsonl".to_owned(),
    ] {
        assert_eq!(place.socket_calls(&arguments), [""; 0], "{arguments}");
    }
}
