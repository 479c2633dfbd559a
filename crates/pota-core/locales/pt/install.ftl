# Model-translated from English.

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
advice-register = O Pota não encontrou `{ $program }`. Se você usa o { $host }, execute:
advice-trust = Inicie o `{ $program }` e aprove os hooks do pota quando ele pedir, ou com /hooks. Até lá, eles são ignorados.
advice-grant = Um agente em sandbox só inicia um objetivo se puder gravar o estado do pota. `pota install --yes` permite isso.
advice-spared = Você editou estes arquivos do Pota Harness 1.0, por isso foram mantidos. Remova os que não quiser mais:
advice-keep-home = Mantenha POTA_HOME definida onde quer que inicie um agente.
advice-path = Para executar o pota você mesmo, adicione { $folder } ao PATH.
advice-client = Instale o { $host }, ou deixe-o de fora com `pota upgrade --hosts LIST`.
advice-session = Inicie o `{ $program }`, envie uma mensagem e execute `pota doctor` de novo.
advice-session-and-trust = Inicie o `{ $program }`, aprove os hooks do pota, envie uma mensagem e execute `pota doctor` de novo.
advice-restart = Reinicie as sessões de agente que estiverem abertas.
advice-no-gate = Depois do trabalho dele, execute você mesmo `pota status --check`.
error-not-installed = o pota não está instalado em `{ $path }`
hint-conflict = nada foi alterado. Mova a sua versão, ou acrescente --force, que guarda uma cópia
hint-unparsable = nada foi alterado. Corrija o arquivo, ou deixe esse host de fora com --hosts
