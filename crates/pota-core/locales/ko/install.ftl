# Model-translated from English.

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
advice-register = `{ $program }`를 찾지 못했습니다. { $host }를 쓴다면 다음을 실행하세요:
advice-trust = `{ $program }`를 시작하고, 물어볼 때나 /hooks에서 pota의 훅을 승인하세요. 그 전에는 훅이 실행되지 않습니다.
advice-grant = 샌드박스 안의 에이전트는 pota 상태에 쓸 수 있어야 목표를 시작할 수 있습니다. `pota install --yes`로 허용합니다.
advice-spared = Pota Harness 1.0의 다음 파일은 수정된 상태여서 그대로 두었습니다. 필요 없는 것은 지우세요:
advice-keep-home = 에이전트를 시작하는 곳마다 POTA_HOME을 설정해 두세요.
advice-path = pota를 직접 실행하려면 PATH에 { $folder } 경로를 추가하세요.
advice-client = { $host } 클라이언트를 설치하거나 `pota upgrade --hosts LIST`로 제외하세요.
advice-session = `{ $program }`에서 프롬프트를 하나 보낸 뒤 `pota doctor`를 다시 실행하세요.
advice-session-and-trust = `{ $program }`에서 pota의 훅을 승인하고 프롬프트를 하나 보낸 뒤 `pota doctor`를 다시 실행하세요.
advice-restart = 열려 있는 에이전트 세션을 다시 시작하세요.
advice-no-gate = 작업이 끝나면 직접 `pota status --check`를 실행하세요.
error-not-installed = `{ $path }`에 pota가 설치되어 있지 않습니다
hint-conflict = 바꾼 것은 없습니다. 그 파일을 옮기거나 --force를 붙이세요. 백업이 남습니다
hint-unparsable = 바꾼 것은 없습니다. 파일을 고치거나 --hosts로 그 호스트를 제외하세요
