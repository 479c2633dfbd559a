# Model-translated from en.ftl.

## pota status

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

## pota install, uninstall and doctor

installed = O Pota { $version } está instalado para { $hosts }.
already-installed = O Pota { $version } já está instalado para { $hosts }.
replaced = O Pota { $version } substituiu o { $old } para { $hosts }.
uninstalled = O Pota foi desinstalado. Seus objetivos, as configurações do pota e seus repositórios continuam como estavam.
would-change = Sem --dry-run, estas alterações seriam feitas:
still-to-do = Falta fazer:
ask-hosts = Instalar o pota para quais agentes? Espaço marca, Enter confirma
grant-why = O Pota guarda os objetivos em { $folder }, que fica somente leitura em um sandbox.
ask-grant = Permitir que { $hosts } escreva lá?
advice-run = Execute `{ $command }`.
advice-upgrade = Execute `pota upgrade` com o pota mais recente.
advice-force = Execute `pota install --force`, que guarda uma cópia do que substitui.
advice-register = O Pota não encontrou `claude`. Se você usa o Claude Code, execute:
advice-trust = Inicie o `codex` e aprove os hooks do pota quando ele pedir, ou com /hooks. Até lá, eles são ignorados.
advice-grant = Um agente em sandbox só inicia um objetivo se puder gravar o estado do pota. `pota install --yes` permite isso.
advice-spared = Você editou estes arquivos do Pota Harness 1.0, por isso foram mantidos. Remova os que não quiser mais:
advice-keep-home = Mantenha POTA_HOME definida onde quer que inicie um agente.
advice-path = Para executar o pota você mesmo, adicione { $folder } ao PATH.
advice-client = Instale o { $host }, ou deixe-o de fora com `pota upgrade --hosts LIST`.
advice-session = Inicie o `{ $program }`, envie uma mensagem e execute `pota doctor` de novo.
advice-codex-session = Inicie o `codex`, aprove os hooks do pota, envie uma mensagem e execute `pota doctor` de novo.
advice-restart = Reinicie as sessões de agente que estiverem abertas.
advice-no-gate = Depois do trabalho dele, execute você mesmo `pota status --check`.

## pota toolcheck and init

stacks = Tecnologias detectadas: { $stacks }
tool-installed = instalada como { $path }
tool-discovered = { $path } é do repositório, por isso não foi executado
tool-timeout = não respondeu a tempo
tool-broken = está no PATH, mas não funciona
tool-equivalent = este projeto usa { $name } para isso
tool-refused = não instalada: { $code }
tool-get = para obtê-la: `{ $command }`
init-created = Criado: { $paths }.
init-exists = Os índices de memória e de planos já existem.
policy-exists = O pota.toml já existe e ficou como estava.
policy-none = O Pota não descobriu como este projeto é verificado, por isso não propõe um pota.toml.
policy-proposed = Proposta de pota.toml. Nenhum destes comandos foi executado:
policy-ask = Gravar?
policy-written = O pota.toml foi gravado. Execute cada comando uma vez e faça o commit.
policy-not-written = Não foi gravado. `pota init --yes` o grava.

## Errors and hints

error-no-goal = esta árvore de trabalho não tem objetivo aberto
hint-no-goal = inicie um com `pota goal start --goal TEXT --tasks JSON -- <final check>`
error-goal-exists = esta árvore de trabalho já tem um objetivo, { $title } ({ $status })
hint-goal-exists = `pota status` o mostra. Conclua-o, mude as tarefas com `pota goal replan` ou, se o usuário concordar, execute `pota goal cancel --reason TEXT`
error-read-only = o estado do pota em `{ $path }` é somente leitura aqui
hint-read-only = nada foi executado nem alterado. Torne `{ $path }` gravável. Em um sandbox, peça ao usuário que execute `pota install --yes` no próprio terminal e reinicie esta sessão
error-tasks-open = estas tarefas não foram concluídas: { $tasks }
hint-status = `pota status` mostra o próximo comando
hint-run = execute `{ $command }`
error-check-failed = falhou com o código de saída { $code } após { $took }
hint-fix = corrija a causa e execute `{ $command }`
error-not-installed = o pota não está instalado em `{ $path }`
hint-conflict = nada foi alterado. Mova a sua versão, ou acrescente --force, que guarda uma cópia
hint-unparsable = nada foi alterado. Corrija o arquivo, ou deixe esse host de fora com --hosts
