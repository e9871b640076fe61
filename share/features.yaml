version: 1
features:
  - key: kairo.feature.registry
    module: platform
    name: Feature registry
    description: Features, and which are on for each tenant.
  - key: kairo.config.registry
    module: config
    name: Configuration registry
    description: Settings, for everyone or for one tenant.
  - key: kairo.prompt.registry
    module: prompt
    name: Prompt registry
    description: Versioned prompts, and their rendering.
