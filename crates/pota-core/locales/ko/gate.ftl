# Model-translated from English.

gate-block = Pota: 변경 사항이 검증되지 않았습니다({ $problems }). `pota check`를 실행하세요. 사용자에게 물어볼 것이 있다면 그렇게 말하고 다시 멈추세요.
gate-block-failed = Pota: 변경 사항이 검증되지 않았습니다({ $problems }). 당신의 변경이 원인이라면 고친 뒤 `pota check`를 실행하세요. 그렇지 않거나 사용자에게 물어볼 것이 있다면 그렇게 말하고 다시 멈추세요.
gate-check-fails = { $check } 실패
gate-tests-fail = { $check } 실패: { $tests }
gate-more-fail = 그 밖의 실패 { $count }개
gate-not-run = 현재 코드에서 실행하지 않음: { $checks }
gate-audit-due = 검사는 통과했지만 감사가 변경을 아직 승인하지 않음
gate-finding = 감사 지적 사항: { $finding }
gate-unknown = 파일을 제때 읽지 못함
gate-elsewhere = 워크트리 { $root }에 관한 내용이므로 명령은 그곳에서 실행하세요.
gate-verified = Pota: 검증되었습니다. 현재 코드에서 통과한 검사: { $checks }.
gate-waived = Pota: 검사({ $checks })는 통과했지만 면제가 있습니다: { $waivers }.
gate-also-waived = Pota: 에이전트가 면제한 지적 사항: { $waivers }.
gate-worth-a-look = 살펴볼 만한 것: { $notes }.
gate-more-in-check = 나머지는 `pota check`로 볼 수 있습니다
gate-not-verified = Pota: 에이전트의 변경 사항이 검증되지 않았습니다({ $problems }). 자세한 내용은 `pota check`로 확인하세요.
gate-released = Pota: 에이전트의 변경 사항이 검증되지 않았습니다({ $problems }). 종료를 허용한 이유: { $why }. 자세한 내용은 `pota check`로 확인하세요.
gate-block-limit = 다섯 번 되돌려 보냄
gate-waiting = Pota: 변경 사항이 아직 검증되지 않았습니다. 에이전트가 기다리는 작업: { $work }.
gate-other-session = Pota: 워크트리에 다른 세션의 검증되지 않은 변경이 있어 검증되지 않았습니다. 이 세션은 그 때문에 붙잡지 않습니다. 자세한 내용은 `pota check`로 확인하세요.
gate-read-only = Pota: 샌드박스 때문에 `pota check`가 결과를 `{ $path }`에 저장하지 못해 검증되지 않았습니다. 직접 터미널에서 `pota install --yes`를 실행하고 이 세션을 다시 시작하세요.
gate-policy-unusable = Pota: 검증되지 않았으며, pota.toml을 고칠 때까지 게이트가 꺼져 있습니다: { $cause }
gate-tree-unreadable = Pota: 파일을 읽지 못해 이번 종료에서는 검증되지 않았습니다: { $cause }. `pota check`는 시간 제한 없이 판정합니다.
gate-goal-tree-unreadable = 파일을 읽지 못함({ $cause })
gate-cannot-log = Pota가 이 도구 호출을 기록하지 못해 게이트가 그 변경을 놓칠 수 있습니다: { $cause }
gate-first-time = Pota는 이 저장소의 에이전트에게 pota.toml의 검사를 요구합니다. 끄려면 그 파일의 `[gate]` 아래에 `mode = "off"`를 쓰거나, 본인만 끄려면 POTA_DISABLE=1을 설정하세요.
gate-last-test-failed = Pota: 에이전트의 마지막 테스트 명령이 실패했습니다: { $command }.
gate-no-checks = 이 저장소에는 Pota 검사가 없어 에이전트의 작업을 검증할 수 없습니다. `pota init`이 검사를 제안합니다. 이 안내는 한 번만 표시됩니다.
gate-unrelated-failure = Pota: 검증되지 않았습니다({ $problems }). 실패한 검사는 에이전트가 바꾼 파일을 읽지 않으므로 에이전트를 붙잡지 않습니다.
gate-no-check-reads = Pota: 다음 변경 파일이 pota.toml의 어떤 검사의 `inputs`에도 없어 검증되지 않았습니다: { $paths }.
gate-edits-between-calls = Pota: 에이전트의 도구가 실행되지 않는 동안 파일이 바뀌어 사용자의 변경으로 간주하며, 검증되지 않았습니다.
