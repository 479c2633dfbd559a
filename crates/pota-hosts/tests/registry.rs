//! The rules that follow from the registry of hosts.
#![allow(clippy::unwrap_used)]

use std::ffi::OsString;

use pota_exec::Environment;
use pota_hosts::{HeadlessOptions, HostId, named_sessions, session_variables};

#[test]
fn every_host_is_found_by_its_name_and_serialized_as_it() {
    for host in HostId::all() {
        assert_eq!(HostId::named(host.name()), Some(host));
        assert_eq!(serde_json::to_value(host).unwrap(), host.name());
    }
}

#[test]
fn run_prefers_claude_and_offers_only_hosts_that_it_can_start() {
    let offered = HostId::headless_hosts();
    let names: Vec<_> = offered.iter().map(|host| host.name()).collect();
    assert!(names.starts_with(&["claude", "codex", "opencode"]), "{names:?}");
    let options = HeadlessOptions {
        model: None,
        effort: "low",
        commands: None,
        task: "-review",
        extra_arguments: &[],
        environment: &std::iter::empty::<(OsString, OsString)>().collect(),
    };
    for host in HostId::all() {
        assert_eq!(host.headless(&options).is_some(), offered.contains(&host), "{host:?}");
    }
}

#[test]
fn session_variables_are_read_in_the_order_of_the_registry() {
    let expected = [
        ("CODEX_SESSION_ID", HostId::named("codex")),
        ("CLAUDE_CODE_SESSION_ID", HostId::named("claude")),
        ("POTA_SESSION_ID", None),
    ];
    for (index, (variable, host)) in expected.iter().enumerate() {
        let set =
            expected[index..].iter().map(|(name, _)| (OsString::from(name), OsString::from(name)));
        let session = named_sessions(&set.collect::<Environment>()).remove(0);
        assert_eq!((session.id.as_str(), session.host), (*variable, *host));
        assert!(session_variables().contains(variable));
    }
    assert!(session_variables().contains(&"CLAUDECODE"));
}
