//! Auto-upgrade, against a feed on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use minisign::KeyPair;
use pota_testkit::{Scratch, eventually};
use pota_update::{Offer, target};
use serde_json::{Value, json};
use tar::EntryType;

use crate::{binaries, home};

const START: &str = "claude/session-start.startup";

#[derive(Default)]
struct Served {
    /// Each with the length that is announced for it. A request for any other name hangs.
    files: HashMap<String, (usize, Vec<u8>)>,
    requests: Vec<String>,
}

struct Trial {
    scratch: Scratch,
    keys: KeyPair,
    served: Arc<Mutex<Served>>,
}

impl Trial {
    /// With a package that was installed long ago.
    fn new() -> Self {
        let (mut scratch, keys) =
            (home().with_commit(), KeyPair::generate_unencrypted_keypair().unwrap());
        let (listener, served) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Served>>::default());
        scratch
            .set("POTA_TEST_FEED_URL", format!("http://{}/feed", listener.local_addr().unwrap()));
        scratch.set("POTA_TEST_FEED_KEY", keys.pk.to_base64());
        scratch.set("POTA_TEST_PACKAGED", "1");
        let shared = Arc::clone(&served);
        std::thread::spawn(move || {
            let mut hanging = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let head: Vec<_> = BufReader::new(&stream)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                let (name, mut served) =
                    (head[0].split([' ', '/']).nth(3).unwrap(), shared.lock().unwrap());
                served.requests.push(name.to_owned());
                match served.files.get(name) {
                    Some((length, bytes)) => drop(write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n").and_then(|()| stream.write_all(bytes))),
                    None => hanging.push(stream),
                }
            }
        });
        scratch.sh("pota install --hosts claude,codex");
        Self { scratch, keys, served }
    }

    fn age(&self) {
        self.scratch.sh(r#"sed -i.bak 's/"installedAt": "2.../"installedAt": "2020/' ~/.pota/install/lifecycle.json"#);
    }

    fn serve(&self, name: &str, bytes: Vec<u8>) {
        self.served.lock().unwrap().files.insert(name.to_owned(), (bytes.len(), bytes));
    }

    /// The real programs, posing as `version`. Returns the archive's name.
    fn publish(&self, version: &str, keys: &KeyPair, extra: Option<(&str, EntryType)>) -> String {
        let mut archive =
            tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
        let script = |name| {
            format!(
                "#!/bin/sh\n[ \"$1\" != --version ] || exec echo {name} {version}\nPOTA_TEST_VERSION={version} POTA_TEST_SOURCE=${{0%/*}} exec '{}/{name}' \"$@\"\n",
                binaries()
            )
        };
        let programs = ["pota", "pota-hook"]
            .map(|name| (format!("top/bin/{name}"), EntryType::Regular, script(name)));
        for (name, kind, text) in programs
            .into_iter()
            .chain(extra.map(|(name, kind)| (name.to_owned(), kind, String::new())))
        {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(kind);
            header.set_size(text.len() as u64);
            header.set_cksum();
            archive.append(&header, text.as_bytes()).unwrap();
        }
        let archive = archive.into_inner().unwrap().finish().unwrap();
        let offer = Offer::of(version.parse().unwrap(), &target(), &archive);
        let (name, bytes) = (Offer::file_name(&target()), serde_json::to_vec(&offer).unwrap());
        self.serve(
            &format!("{name}.minisig"),
            minisign::sign(None, &keys.sk, &*bytes, None, None).unwrap().to_bytes(),
        );
        self.serve(&name, bytes);
        self.serve(&offer.archive, archive);
        offer.archive
    }

    fn status(&self) -> Value {
        self.scratch.sh("pota auto-upgrade status").json()
    }
}

#[test]
fn ten_sessions_start_one_upgrade_and_the_open_goal_finishes() {
    let trial = Trial::new();
    let scratch = &trial.scratch;
    trial.publish("9.0.0", &trial.keys, None);
    scratch.sh(r#"pota goal start --goal G --tasks '[{"title":"A","checks":{"unit":["ls","src"]}}]' -- ls src"#);
    scratch.hook(START);
    assert_eq!(trial.status()["lastCheckedAt"], json!(null), "it was installed just now");
    trial.age();
    std::thread::scope(|threads| (0..10).for_each(|_| drop(threads.spawn(|| scratch.hook(START)))));
    eventually("the upgrade", || {
        scratch.run("cat ~/.pota/update/state.json").stdout.contains("\"kind\"")
    });
    assert_eq!(
        json!([trial.status()["lastResult"]["kind"], trial.status()["installed"]["version"]]),
        json!(["updated", "9.0.0"])
    );
    assert!(
        scratch.hook(START).notice().contains("to 9.0.0")
            && scratch.hook(START).notice().is_empty()
    );
    assert_eq!(trial.served.lock().unwrap().requests.len(), 3);
    assert_eq!(
        scratch.sh("cat ~/.claude/plugin; ls ~/.pota/update").stdout,
        "true 9.0.0\nlast-run.log\nstate.json\n"
    );

    // The `pota` on the PATH is still the old one.
    assert_eq!(scratch.sh("pota --version").stdout, "pota 9.0.0\n");
    scratch.sh("pota upgrade && pota goal finish && pota status --check && rm ~/.pota/install/runtime/9.0.0/bin/pota");
    scratch.run("pota status").refused("--allow-downgrade");
    scratch.sh("pota install --allow-downgrade && pota status --check && pota uninstall && test ! -e ~/.pota/update");
}

#[test]
fn a_bad_feed_leaves_the_installed_pota_working_and_says_why() {
    let mut trial = Trial::new();
    trial.scratch.set("POTA_TEST_FEED_TIMEOUT_MS", "1500");
    let (offer, stranger) =
        (Offer::file_name(&target()), KeyPair::generate_unencrypted_keypair().unwrap());
    let publish = |extra| trial.publish("9.0.0", &trial.keys, extra);
    let alter = |name: String, change: fn(&mut (usize, Vec<u8>))| {
        change(trial.served.lock().unwrap().files.get_mut(&name).unwrap())
    };
    let faults: [(&dyn Fn(), &str); 10] = [
        (&|| drop(trial.publish("1.5.0", &trial.keys, None)), "older"),
        (&|| drop(trial.publish("9.0.0", &stranger, None)), "signature is wrong"),
        (
            &|| {
                alter(
                    publish(None).replace("-9.0.0", "").replace("tar.gz", "json"),
                    |(_, bytes)| bytes[30] ^= 1,
                )
            },
            "signature is wrong",
        ),
        (&|| alter(publish(None), |(_, bytes)| bytes.truncate(50)), "cannot fetch pota-9.0.0"),
        (&|| alter(publish(None), |(_, bytes)| bytes[50] ^= 1), "digest"),
        (&|| drop(publish(Some(("top/../../escape", EntryType::Regular)))), "leads out"),
        (&|| drop(publish(Some(("top/link", EntryType::Symlink)))), "is a link"),
        (&|| trial.serve(&publish(None), vec![0; 1 << 20]), "larger than"),
        (&|| trial.serve(&offer, vec![b' '; 1 << 20]), "larger than"),
        (&|| trial.served.lock().unwrap().files.clear(), "timeout"),
    ];
    for (fault, cause) in faults {
        fault();
        trial.scratch.run("pota auto-upgrade run");
        let status = trial.status();
        assert!(
            status["lastResult"]["detail"].as_str().is_some_and(|detail| detail.contains(cause)),
            "{cause}: {status:#}"
        );
        assert_eq!(status["installed"]["version"], env!("CARGO_PKG_VERSION"));
    }
    assert!(
        trial.status()["consecutiveFailures"] == 9 && trial.status()["nextAttemptAt"].is_string()
    );
    assert!(trial.scratch.hook(START).notice().contains("failed to update"));
    assert!(trial.scratch.run("pota doctor").stdout.contains("OK ownership digests"));
}

#[test]
fn an_upgrade_that_needs_a_hand_says_so() {
    let trial = Trial::new();
    trial.publish("9.0.0", &trial.keys, None);
    let settings = json!({"enabledPlugins": {"pota@pota": true}});
    trial.scratch.write(trial.scratch.home().join(".claude/settings.json"), settings.to_string());
    assert_eq!(
        trial.scratch.run("POTA_CLAUDE_CLI=none pota auto-upgrade run").json::<Value>()["result"]["kind"],
        "manual"
    );
}

#[test]
fn it_is_off_when_it_is_told_so_when_it_cannot_tell_and_for_a_build_from_source() {
    let mut trial = Trial::new();
    trial.age();
    let config = trial.scratch.pota_home().join("config.json");
    let is_off = |trial: &Trial, source: &str| {
        trial.scratch.hook(START);
        assert_eq!(
            json!([
                trial.status()["enabled"],
                trial.status()["source"],
                trial.status()["lastCheckedAt"]
            ]),
            json!([false, source, null])
        );
        assert_eq!(trial.scratch.sh("pota auto-upgrade run").json::<Value>()["reason"], "disabled");
    };
    trial.scratch.write(&config, "{\r\n\t\"reminders\": false\r\n}");
    trial.scratch.sh("pota auto-upgrade on && pota auto-upgrade off");
    assert_eq!(
        trial.scratch.read(&config).replace("\t\"autoUpgrade\": false,\r\n", ""),
        "{\r\n\t\"reminders\": false\r\n}"
    );
    is_off(&trial, "config");
    trial.scratch.write(&config, "{");
    is_off(&trial, "invalid-config");
    trial.scratch.run("pota auto-upgrade on").refused("does not parse");
    trial.scratch.sh("rm ~/.pota/config.json && pota auto-upgrade on");
    trial.scratch.set("POTA_AUTO_UPGRADE", "Off");
    is_off(&trial, "env");
    trial.scratch.unset("POTA_AUTO_UPGRADE");
    trial.scratch.sh("POTA_TEST_PACKAGED= pota upgrade");
    trial.scratch.hook(START);
    assert_eq!(trial.scratch.sh("pota auto-upgrade run").json::<Value>()["reason"], "checkout");
    assert!(trial.scratch.sh("pota auto-upgrade status").stderr.contains("built from source"));
    assert!(
        trial.status()["lastCheckedAt"].is_null()
            && trial.served.lock().unwrap().requests.is_empty()
    );
}
