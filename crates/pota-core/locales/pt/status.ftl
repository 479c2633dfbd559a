# Model-translated from English.

no-goal = Nenhum objetivo. `pota goal start --help` mostra como iniciar um.
last-cancelled = Nenhum objetivo. O último, "{ $title }", foi cancelado
progress = { $done } de { $total } { $total ->
    [one] tarefa concluída
   *[other] tarefas concluídas
    }
verdict-verified = todas as verificações passaram no código atual
verdict-waived = concluído no código atual, com { $count } { $count ->
    [one] dispensa
   *[other] dispensas
    }
verdict-stale = foi concluído, mas o código mudou desde então
final-checks = final
changed-since = Alterado desde então: { $paths }
no-owner = Nenhuma sessão está vinculada a este objetivo. `pota goal claim` vincula a sessão que o executa.
waivers = Dispensas
because = motivo: { $reason }
next = A seguir: { $command }
task-pending = pendente
task-active = ativa
task-blocked = bloqueada
task-completed = concluída
task-after = após { $tasks }
task-writes = escreve em { $paths }
task-agent = agente { $agent }
blocker = bloqueio
check-passed = aprovada
check-stale = obsoleta
check-failed = falhou
check-not-run = não executada
check-changed = alterado: { $paths }
no-command = ainda sem comando
exit-code = código de saída { $code }
tree-changed = arquivos mudaram durante a execução
