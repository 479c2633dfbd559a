# Model-translated from en.ftl.

## pota status

no-goal = 목표가 없습니다. 시작하는 방법은 `pota goal start --help`에서 볼 수 있습니다.
last-cancelled = 목표가 없습니다. 마지막 목표 "{ $title }"은(는) 취소되었습니다
progress = 작업 { $total }개 중 { $done }개 완료
verdict-verified = 현재 코드에서 모든 검사를 통과했습니다
verdict-waived = 현재 코드에서 완료되었으며, 면제 { $count }건이 있습니다
verdict-stale = 완료되었지만 그 뒤로 코드가 바뀌었습니다
final-checks = 최종
changed-since = 이후 변경: { $paths }
waivers = 면제
because = 이유: { $reason }
next = 다음: { $command }
task-pending = 대기
task-active = 진행 중
task-blocked = 막힘
task-completed = 완료
task-after = 선행 { $tasks }
task-writes = 수정 범위 { $paths }
task-agent = 에이전트 { $agent }
blocker = 장애 요인
check-passed = 통과
check-stale = 만료됨
check-failed = 실패
check-not-run = 실행 안 함
check-changed = 변경: { $paths }
no-command = 아직 명령 없음
exit-code = 종료 코드 { $code }
tree-changed = 실행 중에 파일이 바뀜

## pota install, uninstall and doctor

installed = Pota { $version } 설치 완료: { $hosts }.
already-installed = Pota { $version } 버전이 이미 설치되어 있습니다: { $hosts }.
replaced = Pota { $old } 버전을 { $version } 버전으로 교체했습니다: { $hosts }.
uninstalled = Pota를 제거했습니다. 목표, pota 설정, 저장소는 그대로입니다.
would-change = --dry-run 없이 실행하면 다음과 같이 바뀝니다:
still-to-do = 남은 일:
ask-hosts = 어느 에이전트에 pota를 설치할까요? Space로 선택, Enter로 확정
grant-why = Pota는 목표를 { $folder }에 저장하는데, 샌드박스에서는 이곳이 읽기 전용입니다.
ask-grant = { $hosts }에서 이곳에 쓰도록 허용할까요?
advice-run = `{ $command }` 명령을 실행하세요.
advice-upgrade = 최신 pota로 `pota upgrade`를 실행하세요.
advice-force = `pota install --force`를 실행하세요. 교체되는 파일은 백업됩니다.
advice-register = `claude`를 찾지 못했습니다. Claude Code를 쓴다면 다음을 실행하세요:
advice-trust = `codex`를 시작하고, 물어볼 때나 /hooks에서 pota의 훅을 승인하세요. 그 전에는 훅이 실행되지 않습니다.
advice-grant = 샌드박스 안의 에이전트는 pota 상태에 쓸 수 있어야 목표를 시작할 수 있습니다. `pota install --yes`로 허용합니다.
advice-spared = Pota Harness 1.0의 다음 파일은 수정된 상태여서 그대로 두었습니다. 필요 없는 것은 지우세요:
advice-keep-home = 에이전트를 시작하는 곳마다 POTA_HOME을 설정해 두세요.
advice-path = pota를 직접 실행하려면 PATH에 { $folder } 경로를 추가하세요.
advice-client = { $host } 클라이언트를 설치하거나 `pota upgrade --hosts LIST`로 제외하세요.
advice-session = `{ $program }`에서 프롬프트를 하나 보낸 뒤 `pota doctor`를 다시 실행하세요.
advice-codex-session = `codex`에서 pota의 훅을 승인하고 프롬프트를 하나 보낸 뒤 `pota doctor`를 다시 실행하세요.
advice-restart = 열려 있는 에이전트 세션을 다시 시작하세요.
advice-no-gate = 작업이 끝나면 직접 `pota status --check`를 실행하세요.

## pota toolcheck and init

stacks = 감지된 스택: { $stacks }
tool-installed = 설치됨: { $path }
tool-discovered = { $path } 파일은 저장소의 것이어서 실행하지 않았습니다
tool-timeout = 제시간에 응답하지 않았습니다
tool-broken = PATH에 있지만 실행되지 않습니다
tool-equivalent = 이 프로젝트는 대신 { $name } 도구를 씁니다
tool-refused = 설치하지 않음: { $code }
tool-get = 설치 방법: `{ $command }`
init-created = 만들었습니다: { $paths }.
init-exists = 메모리와 계획 색인이 이미 있습니다.
policy-exists = pota.toml이 이미 있어 그대로 두었습니다.
policy-none = 이 프로젝트의 검사 방법을 찾지 못해 pota.toml을 제안하지 않습니다.
policy-proposed = pota.toml 제안입니다. 이 명령들은 실행하지 않았습니다:
policy-ask = 저장할까요?
policy-written = pota.toml을 저장했습니다. 각 명령을 한 번씩 실행해 본 뒤 커밋하세요.
policy-not-written = 저장하지 않았습니다. `pota init --yes`로 저장할 수 있습니다.

## Errors and hints

error-no-goal = 이 워크트리에는 열린 목표가 없습니다
hint-no-goal = `pota goal start --goal TEXT --tasks JSON -- <final check>`로 시작하세요
error-goal-exists = 이 워크트리에는 이미 목표가 있습니다: { $title } ({ $status })
hint-goal-exists = `pota status`로 확인하세요. 마치거나, `pota goal replan`으로 작업을 바꾸거나, 사용자가 동의하면 `pota goal cancel --reason TEXT`를 실행하세요
error-read-only = 여기서는 pota 상태(`{ $path }`)가 읽기 전용입니다
hint-read-only = 실행하거나 바꾼 것은 없습니다. `{ $path }`에 쓸 수 있게 하세요. 샌드박스 안이라면 사용자에게 자기 터미널에서 `pota install --yes`를 실행하고 이 세션을 다시 시작해 달라고 하세요
error-tasks-open = 완료되지 않은 작업이 있습니다: { $tasks }
hint-status = 다음 명령은 `pota status`에서 볼 수 있습니다
hint-run = `{ $command }` 명령을 실행하세요
error-check-failed = { $took } 만에 종료 코드 { $code } 상태로 실패했습니다
hint-fix = 원인을 고친 뒤 `{ $command }` 명령을 실행하세요
error-not-installed = `{ $path }`에 pota가 설치되어 있지 않습니다
hint-conflict = 바꾼 것은 없습니다. 그 파일을 옮기거나 --force를 붙이세요. 백업이 남습니다
hint-unparsable = 바꾼 것은 없습니다. 파일을 고치거나 --hosts로 그 호스트를 제외하세요
