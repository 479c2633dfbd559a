ownership-nobody-is-held = Pota: 목표 { $title }이(가) 아직 열려 있지만, 대화를 지운 뒤로 책임지는 세션이 없습니다. 이 세션이 그 작업을 하면 목표를 이어받습니다.
ownership-not-held = Pota: 목표 { $title }이(가) 아직 열려 있지만 이 세션에는 적용되지 않습니다. 적용하려면 에이전트가 `pota goal claim` 명령을 실행하게 하세요.
ownership-taken-over = Pota: 이제 이 세션이 목표 { $title }을(를) 책임집니다.
ownership-failed = Pota가 열린 목표를 이 세션에 넘기지 못했습니다: { $cause }.

ownership-successor = Pota: 이 대화를 지울 때 목표 { $title }이(가) 열려 있었습니다. 사용자의 요청이 그 목표를 잇는다면 `pota status` 출력을 읽고 계속하세요. 목표를 바꾸거나 그 파일을 수정하면 이 세션의 목표가 됩니다. 그렇지 않다면 그대로 두세요.
ownership-possible-fork = Pota: 이 워크트리에 열린 목표가 있습니다. 대화가 분기되기 전에 그 목표를 진행하고 있었다면 여전히 이 세션의 목표이니 계속하세요. 그렇지 않다면 그대로 두세요.
ownership-goal-location = 목표는 { $root }에 있으며, `pota goal` 명령은 그곳에서 검사를 실행합니다.
ownership-other-checkout = 목표의 검사는 { $root }에서 실행되고, 지금 위치는 다른 git 워크트리입니다. 변경 사항은 그곳에 병합해야 인정되니, 병합한 뒤 그 폴더에서 검증하세요.
ownership-subagent-isolated = 지금 위치는 별도의 git 워크트리이고 목표의 검사는 { $root }에서 실행되므로, 여기서는 pota가 작업을 검증할 수 없습니다. 작업의 검사를 직접 실행하고 커밋한 뒤 브랜치를 보고하세요. 병합과 검증은 상위 에이전트가 합니다.
ownership-subagent-checks = 검사: { $commands }.
