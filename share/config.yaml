# Defaults. One never overwrites a value that someone has set.
version: 1
settings:
  - key: prompt.default_execution_mode
    value: single
    description: The execution mode of a prompt whose file states none.
  - key: prompt.render_logging_enabled
    value: true
    description: Whether each render and run writes a row to the execution log.
  - key: features.registry_sync_enabled
    value: true
    description: Whether start-up loads changed files. `kairo registry sync` always does.
