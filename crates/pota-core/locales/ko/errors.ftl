# Model-translated from English.

error-no-goal = 이 워크트리에는 열린 목표가 없습니다
hint-no-goal = `pota goal start --goal TEXT "first task" "second task"`로 시작하세요
error-goal-exists = 이 워크트리에는 이미 목표가 있습니다: { $title } ({ $status })
hint-goal-exists = `pota status`로 확인하세요. 마치거나, `pota goal replan`으로 작업을 바꾸거나, 사용자가 동의하면 `pota goal cancel --reason TEXT`를 실행하세요
error-read-only = 여기서는 pota 상태(`{ $path }`)가 읽기 전용입니다
hint-read-only = 실행하거나 바꾼 것은 없습니다. `{ $path }`에 쓸 수 있게 하세요. 샌드박스 안이라면 사용자에게 자기 터미널에서 `pota install --yes`를 실행하고 이 세션을 다시 시작해 달라고 하세요
error-tasks-open = 완료되지 않은 작업이 있습니다: { $tasks }
hint-status = 다음 명령은 `pota status`에서 볼 수 있습니다
hint-run = `{ $command }` 명령을 실행하세요
error-check-failed = { $took } 만에 종료 코드 { $code } 상태로 실패했습니다
hint-fix = 원인을 고친 뒤 `{ $command }` 명령을 실행하세요
