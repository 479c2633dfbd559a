# Model-translated from English.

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
policy-written = O pota.toml foi gravado. Os agentes agora precisam passar nessas verificações. Execute `pota check`, remova as que não passam aqui e faça commit do arquivo.
policy-not-written = Não foi gravado. `pota init --yes` o grava.
