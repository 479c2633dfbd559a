# Model-translated from English.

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
policy-written = pota.toml을 저장했습니다. 이제 에이전트는 이 검사를 통과해야 합니다. `pota check`를 실행하고, 여기서 통과하지 않는 검사는 지운 뒤 커밋하세요.
policy-not-written = 저장하지 않았습니다. `pota init --yes`로 저장할 수 있습니다.
