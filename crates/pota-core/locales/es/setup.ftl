# Model-translated from English.

stacks = Tecnologías detectadas: { $stacks }
tool-installed = instalada como { $path }
tool-discovered = { $path } es del repositorio, así que no se ejecutó
tool-timeout = no respondió a tiempo
tool-broken = está en el PATH, pero no funciona
tool-equivalent = este proyecto usa { $name } para eso
tool-refused = no instalada: { $code }
tool-get = para obtenerla: `{ $command }`
init-created = Se ha creado: { $paths }.
init-exists = Los índices de memoria y de planes ya existen.
policy-exists = pota.toml ya existe y se ha dejado como está.
policy-none = Pota no encontró cómo se comprueba este proyecto, así que no propone un pota.toml.
policy-proposed = Propuesta de pota.toml. No se ejecutó ninguno de estos comandos:
policy-ask = ¿Escribirlo?
policy-written = Se ha escrito pota.toml. Los agentes deben pasar ahora estas comprobaciones. Ejecuta `pota check`, quita las que no pasen aquí y haz commit del archivo.
policy-not-written = No se ha escrito. `pota init --yes` lo escribe.
