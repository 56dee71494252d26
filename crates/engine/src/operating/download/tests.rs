use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::thread;

use super::*;
use crate::operating::observer::Quiet;

const GOOD: &str = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 3\r\n\r\nabc";
const WRONG: &str = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 3\r\n\r\nabd";
const CUT: &str = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 3\r\n\r\na";
const REST: &str = "HTTP/1.1 206 Partial Content\r\nConnection: close\r\nContent-Length: 2\r\n\r\nbc";
const NOT_FOUND: &str = "HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

static TINY: Repository = Repository {
    owner: "owner",
    name: "tiny",
    commit: "c0ffee",
    files: &[PinnedFile {
        name: "weights",
        bytes: 3,
        sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    }],
};

/// Downloads once per outcome, which is `None` or a part of the error, from a loopback server that sends
/// `replies` and then closes. Returns the requests that it saw.
fn check(replies: &'static [&str], outcomes: &[Option<&str>]) -> Vec<String> {
    let (hub, server) = serve(replies);
    let folder = tempfile::tempdir().unwrap();
    for outcome in outcomes {
        let result = hub
            .download(&TINY, folder.path(), PinnedFile::has_its_size, &Quiet)
            .map_err(|error| format!("{error:#}"));
        let weights = fs::read_to_string(folder.path().join("weights")).ok();
        match outcome {
            None => assert_eq!((result, weights.as_deref()), (Ok(()), Some("abc"))),
            Some(cause) => {
                assert!(result.as_ref().is_err_and(|error| error.contains(cause)), "{result:?}");
                assert_eq!(weights, None);
            }
        }
    }
    server.join().unwrap()
}

fn serve(replies: &'static [&str]) -> (Hub, thread::JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let answer = move |reply: &&str| {
        let (mut stream, _) = listener.accept().unwrap();
        let head =
            BufReader::new(&stream).lines().map(io::Result::unwrap).take_while(|line| !line.is_empty());
        let request = head.collect::<Vec<_>>().join("\n");
        stream.write_all(reply.as_bytes()).unwrap();
        request
    };
    let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
    (Hub { endpoint, agent }, thread::spawn(|| replies.iter().map(answer).collect()))
}

#[test]
fn a_file_is_fetched_once() {
    let requests = check(&[GOOD], &[None, None]);
    assert!(requests[0].starts_with("GET /owner/tiny/resolve/c0ffee/weights "), "{requests:?}");
}

#[test]
fn a_wrong_checksum_leaves_nothing_behind() {
    let requests = check(&[WRONG, GOOD], &[Some("checksum"), None]);
    assert!(!requests[1].contains("bytes="), "{requests:?}");
}

#[test]
fn a_cut_download_goes_on_where_it_stopped() {
    let requests = check(&[CUT, REST], &[Some("the download stopped"), None]);
    assert!(requests[1].contains("bytes=1-"), "{requests:?}");
}

#[test]
fn a_server_that_cannot_resume_sends_the_whole_file() {
    check(&[CUT, GOOD], &[Some("the download stopped"), None]);
}

#[test]
fn a_mirror_may_hold_only_the_main_branch() {
    let requests = check(&[NOT_FOUND, GOOD], &[None]);
    assert!(requests[1].starts_with("GET /owner/tiny/resolve/main/weights "), "{requests:?}");
    check(&[NOT_FOUND, NOT_FOUND], &[Some("404")]);
}

#[test]
fn simultaneous_downloads_share_one_request() {
    let (hub, server) = serve(&[GOOD]);
    let folder = tempfile::tempdir().unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| hub.download(&TINY, folder.path(), PinnedFile::has_its_size, &Quiet).unwrap());
        }
    });
    server.join().unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("weights")).unwrap(), "abc");
}

#[test]
fn a_file_that_has_its_size_but_not_its_checksum_is_fetched_again_on_request() {
    let (hub, server) = serve(&[GOOD]);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("weights"), "abd").unwrap();
    hub.download(&TINY, folder.path(), PinnedFile::has_its_checksum, &Quiet).unwrap();
    assert_eq!(fs::read_to_string(folder.path().join("weights")).unwrap(), "abc");
    server.join().unwrap();
}
