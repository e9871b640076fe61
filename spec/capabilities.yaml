capsmith: 1

service:
  name: kairo
  version: 0.1.0
  summary: A registry of prompts, features, configuration and AI models.
  prefix: /api
  handlers: kairo.handlers
  errors: [database_unavailable, share_invalid]
  sign_in: sessions.sign_in
  sign_out: sessions.sign_out
  mcp_prompts: {list: prompts.mcp.list, get: prompts.mcp.get}

groups:
  models: Look up AI models, and choose one for a need.
  prompts: Browse, render, run and release prompts.
  placeholders: See the values that prompts take from their caller.
  config: Read and change settings, for everyone or for one tenant.
  features: See which features exist and which are on.
  ofrep: Evaluate features and settings for OpenFeature's providers.
  audit: See who changed what, and who was refused.
  executions: See when each prompt was rendered, by whom, and how it ended.
  snapshot: Fetch what an SDK needs to answer in its own process.
  tenants: Manage the organisations that Kairo serves.
  users: Manage the people and services that can hold a session.
  memberships: Give users a role in a tenant.
  sessions: Issue, list and revoke tokens.
  roles: See what each role may do.
  me: See who you are and what you may do.
  registry: Check the files of share/, and load them into the database.
  db: Look after the database.

permissions:
  kairo.models.read: See the model catalogue and route against it.
  kairo.feature.registry.read: See features.
  kairo.prompt.registry.read: See prompts, their versions and placeholders.
  kairo.prompt.render: Render and run prompts.
  kairo.prompt.preview: Supply by hand the values that normally come from the caller.
  kairo.prompt.pin: Hold a tenant on one version of a prompt.
  kairo.prompt.release: Activate, label and roll out versions, for every tenant.
  kairo.config.registry.read: See settings.
  kairo.config.registry.manage: Change a tenant's settings.
  kairo.config.global.manage: Change the settings that apply to every tenant.
  kairo.audit.read: See a tenant's audit log.
  kairo.audit.prune: Delete old records of the audit log, and set how long it keeps them.
  kairo.execution.read: See a tenant's execution log.
  kairo.execution.prune: Delete old rows of the execution log.
  kairo.membership.manage: See a tenant's members, change their roles and remove them.
  kairo.session.manage: Issue, see and revoke the sessions of a tenant's members.
  kairo.tenant.manage: Create, change and erase tenants and, when acting for none, reach into any of them.
  kairo.tenant.serve: When acting for no tenant, render prompts and read features and settings for any that is named.
  kairo.user.manage: See, create, change, remove and erase users, and add them to tenants.
  kairo.registry.check: Check the files that the server reads.
  kairo.operate: Migrate and sync the database, and review and import files. No role has it, only the local operator.

roles:
  portal_admin:
    - kairo.models.read
    - kairo.feature.registry.read
    - kairo.prompt.registry.read
    - kairo.prompt.render
    - kairo.prompt.preview
    - kairo.prompt.pin
    - kairo.prompt.release
    - kairo.config.registry.read
    - kairo.config.registry.manage
    - kairo.config.global.manage
    - kairo.audit.read
    - kairo.audit.prune
    - kairo.execution.read
    - kairo.execution.prune
    - kairo.membership.manage
    - kairo.session.manage
    - kairo.tenant.manage
    - kairo.tenant.serve
    - kairo.user.manage
    - kairo.registry.check
  portal_backend:
    - kairo.models.read
    - kairo.feature.registry.read
    - kairo.prompt.registry.read
    - kairo.prompt.render
    - kairo.config.registry.read
    - kairo.tenant.serve
  portal_user: &everyone
    - kairo.models.read
    - kairo.feature.registry.read
    - kairo.prompt.registry.read
    - kairo.prompt.render
    - kairo.config.registry.read
  tenant_admin:
    - kairo.models.read
    - kairo.feature.registry.read
    - kairo.prompt.registry.read
    - kairo.prompt.render
    - kairo.prompt.preview
    - kairo.prompt.pin
    - kairo.config.registry.read
    - kairo.config.registry.manage
    - kairo.audit.read
    - kairo.execution.read
    - kairo.membership.manage
    - kairo.session.manage
  tenant_member: *everyone

types:
  FileDiagnostic:
    doc: A problem in one of the files of share/.
    columns: [severity, file, line, code, message, hint]
    fields:
      severity: {type: Severity, display: badge}
      code: string
      message: string
      file: string
      line: integer
      column: integer
      hint: optional string
  Severity:
    enum: [error, warning]
    tones: {error: bad, warning: warning}

  ModelCapability:
    doc: Something that a model can do.
    enum: [text, vision, tools, reasoning, structured_output, audio, embedding]
  ModelStatus:
    enum: [available, preview, deprecated, retired]
    tones: {available: good, preview: info, deprecated: warning, retired: muted}
  Inference:
    doc: Where a vendor's models run.
    enum: [remote, local]
    tones: {remote: info, local: good}
  Vendor:
    doc: Who serves a model.
    key: id
    columns: [id, title, inference, credential_env, credential_present]
    fields:
      id: string
      title: string
      inference: Inference
      credential_env: {type: optional string, doc: The name of the variable that holds this vendor's credential.}
      credential_present: {type: optional boolean, doc: Whether that variable is set where Kairo runs. Its value is never read.}
  FactSource:
    doc: Where a model's facts come from.
    fields:
      reference: string
      checked: {type: date, doc: When the facts were last compared with the reference.}
  Model:
    doc: One model of the catalogue. A fact without a source is left out.
    key: id
    columns: [id, vendor, status, context_window, capabilities, age_days]
    fields:
      id: string
      vendor: string
      native_id: {type: string, doc: The name to send to the vendor.}
      aliases: list<string>
      status: {type: ModelStatus, display: badge}
      retires_on: optional date
      capabilities: list<ModelCapability>
      context_window: {type: optional integer, doc: In tokens.}
      max_input: {type: optional integer, doc: In tokens.}
      max_output: {type: optional integer, doc: In tokens.}
      source: optional FactSource
      age_days: {type: optional integer, doc: Days since the facts were checked.}
      note: optional string
  Fallback:
    doc: A model that also meets the need.
    extends: Model
    key: id
    columns: [id, vendor, status, context_window, age_days]
  RoutingCheck:
    doc: The checks that a model must pass, in their order.
    enum: [model, catalogue, lifecycle, vendor, locality, capability, context]
    tones: {model: muted, catalogue: bad, lifecycle: warning, vendor: muted, locality: muted, capability: info, context: info}
  Exclusion:
    doc: A model that lost, with the first check that it failed.
    columns: [model, check, reason]
    fields:
      model: string
      check: {type: RoutingCheck, display: badge}
      reason: string
  Routing:
    doc: Which model meets a need, and why the others do not.
    fields:
      selected: {type: Model | null, doc: The first model that passes every check. Null if none does.}
      reason: string
      warnings: list<string>
      fallbacks: {type: list<Fallback>, doc: 'The other models that pass, in order of preference.'}
      excluded: {type: list<Exclusion>, doc: 'In a render or a run, empty without `explain`.'}
      as_of: date
      oldest_facts_days: {type: optional integer, doc: The age of the oldest facts in the catalogue.}

  # Identity

  TenantId:
    type: string
    pattern: '^[a-z0-9][a-z0-9_-]{0,62}$'
    doc: 'A tenant''s id, such as `acme`: up to 63 lower-case letters, digits, `-` and `_`.'
  Email:
    type: string
    pattern: '^[^@\x00-\x20\x7f]+@[^@\x00-\x20\x7f]+$'
    maxLength: 254
    doc: A user's email address. Letter case does not matter.
  DisplayName: {type: string, pattern: '^[^\x00-\x1f\x7f]+$', maxLength: 200, doc: One line of text.}
  Word: {type: string, pattern: '^[^\x00-\x1f\x7f]+$', maxLength: 254, doc: One line of text.}
  SessionId: {type: uuid, doc: A session's id. It is not the token.}
  Moment: {type: datetime, display: age}
  PortalRole:
    doc: A user's role in Kairo as a whole.
    enum: [portal_admin, portal_backend, portal_user]
    tones: {portal_admin: info, portal_backend: info, portal_user: muted}
  TenantRole:
    doc: A user's role in one tenant.
    enum: [tenant_admin, tenant_member]
    tones: {tenant_admin: info, tenant_member: muted}
  TenantStatus:
    doc: No session of a suspended tenant is accepted. Its data stays.
    enum: [active, suspended]
    tones: {active: good, suspended: warning}
  Tenant:
    doc: An organisation with its own members, settings, pins and logs.
    key: id
    columns: [id, name, status, created_at]
    fields:
      id: TenantId
      name: string
      status: TenantStatus
      created_at: Moment
  User:
    doc: A person or a service.
    key: email
    columns: [email, name, portal_role, created_at]
    fields:
      email: Email
      name: string
      portal_role: PortalRole
      id: uuid
      created_at: Moment
  Membership:
    doc: A user's role in a tenant.
    key: email
    columns: [email, name, tenant, role, created_at]
    fields:
      email: Email
      name: string
      tenant: TenantId
      role: TenantRole
      created_at: Moment
  SessionStatus:
    enum: [active, expired, revoked]
    tones: {active: good, expired: muted, revoked: bad}
  Session:
    doc: A token's record. Only a hash of the token is kept.
    key: id
    columns: [id, email, tenant, name, status, expires_at]
    fields:
      id: SessionId
      email: Email
      tenant: TenantId | null
      name: {type: string | null, doc: What the session is for.}
      status: SessionStatus
      issued_by: string
      issuers: {type: list<Email>, doc: 'The admins behind the token, first to last. It ends when one of them loses the right to issue it.'}
      created_at: Moment
      expires_at: Moment
  Removal:
    fields:
      revoked_sessions: &revoked_sessions
        type: list<Session>
        doc: The tokens that this user had issued for others, directly or not, and that ended with their right.
  ChangedUser:
    extends: User
    fields: {revoked_sessions: *revoked_sessions}
  ChangedMembership:
    extends: Membership
    fields: {revoked_sessions: *revoked_sessions}
  Erasure:
    fields:
      alias: {type: string, doc: What the logs now say in place of the name. Nothing leads back from it.}
      rewritten: {type: integer, doc: How many rows held the name.}
      still_named_in: {type: list<string>, doc: 'What holds the name, and is yours to change. Then erase again.'}
  UserErasure:
    extends: Erasure
    fields: {revoked_sessions: *revoked_sessions}
  TenantErasure:
    extends: Erasure
    fields:
      erased_users: {type: integer, doc: How many of its members were erased with it.}
      remaining_users: {type: list<Email>, doc: Its members who still exist.}
  NewSession:
    doc: A session with its token.
    extends: Session
    fields:
      token: {type: string, secret: true, doc: Send it as a bearer token. It is never shown again.}
  Role:
    key: name
    columns: [name, permissions]
    fields:
      name: string
      permissions: list<Permission>
  Permission:
    columns: [name, description]
    fields:
      name: string
      description: string

  # Features and configuration

  FeatureOrigin:
    doc: What switched a feature on or off. A default comes from features.yaml or config.yaml.
    enum: [default, global, tenant]
    tones: {default: muted, global: info, tenant: good}
  FeatureState:
    columns: [name, module, enabled, percent, origin]
    fields:
      enabled: boolean
      percent: &share {type: optional number, doc: 'The share of subjects that it is on for, during a roll-out.'}
      origin: FeatureOrigin
      module: {type: string, display: badge}
      name: string
  Feature:
    doc: A feature, and whether it is on for the caller.
    extends: FeatureState
    key: key
    columns: [key, name, module, enabled, percent, origin, tenants]
    fields:
      key: string
      description: string
      setting: {type: ConfigKey, doc: The setting that switches it.}
      tenant_choice: {type: boolean, doc: A tenant admin's switch wins over a portal admin's.}
      tenants: {type: optional list<TenantSwitch>, doc: 'The tenants'' own switches, for a caller who sees every tenant.'}
      can_switch: {type: boolean, doc: You may set its switch here.}
    actions:
      - {call: config.set, input: {key: setting, value: enabled}, switch: enabled, when: {can_switch: true, percent: null}}
      - {title: Set or roll out, call: config.set, input: {key: setting}, when: {can_switch: true}}
  TenantSwitch:
    columns: [tenant, enabled, percent, overruled]
    fields:
      tenant: TenantId
      enabled: boolean
      percent: *share
      overruled: &overruled {type: boolean, doc: 'A tenant admin''s switch has no effect, since a portal admin''s wins.'}
  EvaluationContext:
    doc: Whom a flag is evaluated for. Other attributes are accepted, and play no part.
    open: true
    fields:
      targeting_key: {type: optional string | null, wire: targetingKey, doc: 'The subject that a percentage places.'}
      tenant: {type: optional TenantId | null, doc: By default the session's.}
  FlagEvaluation:
    columns: [key, value, reason, variant]
    fields:
      key: string
      value: {type: optional json, doc: Absent for a setting that is null.}
      reason: {enum: [STATIC, TARGETING_MATCH, SPLIT], doc: 'The value is everyone''s, the tenant''s, or a percentage''s.'}
      variant: {type: string, doc: '`on` or `off` for a feature, and the origin for a setting.'}
      metadata: {type: map<string>, doc: '`kind` is `feature` or `setting`, and `origin` is as in `features.list`.'}
  FlagFailure:
    fields:
      key: string
      error_code: {type: string, wire: errorCode}
      error_details: {type: string, wire: errorDetails}
  Entitlement:
    fields:
      capabilities: {type: list<string>, doc: The permissions held.}
      features: map<FeatureState>
  AccountEntitlement:
    doc: What the user has whatever the tenant.
    extends: Entitlement
    fields:
      id: string
      email: string
      name: string
      role: PortalRole | null
  TenantEntitlement:
    doc: What the user has in the session's tenant.
    extends: Entitlement
    fields:
      id: TenantId
      name: string
      role: TenantRole | null
  Entitlements:
    extends: Entitlement
    fields:
      enforcement: {enum: [probe], doc: Features are reported and never block a call.}
      account: AccountEntitlement
      tenant: TenantEntitlement | null
  ConfigKey:
    type: string
    pattern: '^[^\x00-\x20\x7f]+$'
    maxLength: 255
    doc: A setting's key, such as `prompt.render_logging_enabled`. It has no spaces.
  ConfigScope:
    doc: Whom a value applies to. A tenant's value wins over the global one.
    enum: [global, tenant]
    tones: {global: info, tenant: good}
  ConfigEntry:
    doc: The value of a setting that applies, and where it comes from.
    key: key
    columns: [key, value, rollout, scope, tenant, is_default, is_secret, updated_at]
    fields:
      key: ConfigKey
      value: json
      rollout: optional SettingRollout
      scope: ConfigScope
      tenant: {type: TenantId | null, doc: Whose value it is. Null for a global one.}
      is_default: {type: boolean, doc: The value comes from config.yaml and nobody has set one.}
      is_secret: {type: boolean, doc: 'The key is secret, so the value is a reference. Any other is shown as null.'}
      overruled: *overruled
      revision: {type: integer, doc: 'What a change would replace. 0 for a default, and for a global value that a tenant reads.'}
      description: string
      updated_at: Moment
      updated_by: string | null
      can_set: {type: boolean, doc: 'You may set a value here: the tenant''s own, where it inherits this one.'}
      can_remove: {type: boolean, doc: 'Someone set this value here, and you may remove it.'}
    actions:
      - {call: config.set, input: {value: rollout.candidate, percent: rollout.percent}, when: {can_set: true}}
      - {call: config.restore, when: {can_set: true}}
      - {call: config.remove, when: {can_remove: true}}
  SettingRollout:
    doc: A value that is given to a percentage of subjects.
    columns: [percent, candidate, stable]
    fields:
      percent: Percent
      candidate: json
      stable: {type: json, doc: What the others get.}
      arm: {type: Arm, doc: Which of the two applies to this call.}
  Revision: {type: integer, minimum: 0, maximum: 2147483647}
  ConfigRevision:
    doc: One change of a setting in one scope.
    columns: [revision, value, removed, updated_by, updated_at]
    fields:
      key: ConfigKey
      revision: integer
      value: {type: json, doc: Null for a removal and for a secret key.}
      removed: boolean
      is_secret: boolean
      scope: ConfigScope
      tenant: TenantId | null
      updated_at: Moment
      updated_by: string | null
    actions:
      - {call: config.restore, input: {key: key, to_revision: revision}, when: {removed: false, is_secret: false}}

  # Prompts

  PromptKey:
    type: string
    pattern: '^[^\x00-\x1f\x7f]+$'
    maxLength: 200
    doc: A prompt's key, such as `example.summarize`.
  VersionNumber: {type: integer, minimum: 1, maximum: 2147483647, doc: A version's number.}
  Label:
    type: string
    pattern: '^[a-z0-9][a-z0-9._-]{0,62}$'
    display: badge
    doc: 'A name for one version of a prompt, such as `staging`: up to 63 lower-case letters, digits, `.`, `-` and `_`.'
  ExecutionMode:
    enum: [single, pipeline, workflow]
    tones: {single: muted, pipeline: info, workflow: info}
  PromptStatus:
    doc: A prompt is archived when its file is removed. It keeps its versions and no longer renders.
    enum: [active, archived]
    tones: {active: good, archived: muted}
  SelectedBy:
    doc: 'Why this version: asked for by number or by label, pinned for the tenant, or the active one.'
    enum: [version, label, pin, active]
    tones: {version: info, label: info, pin: warning, active: good}
  Arm:
    doc: The side of a roll-out that a call fell on.
    enum: [stable, candidate]
    tones: {stable: muted, candidate: info}
  Subject:
    type: string
    maxLength: 1000
    doc: Whom the call is for, such as your user's id. A roll-out keeps each on one side. It is not logged.
  StickyBy:
    doc: What keeps a call on its side. `subject` takes the tenant where a call names no subject.
    enum: [subject, tenant]
  Percent: {type: number, minimum: 0, maximum: 100}
  PlaceholderType:
    enum: [string, number, boolean, object, array, json, messages]
  Placeholder:
    doc: A value that a template takes.
    columns: [key, type, required, context_kind, description]
    fields:
      key: string
      type: PlaceholderType
      required: boolean
      context_kind: {type: string | null, doc: The context kind that declares it. Null for a prompt's own.}
      description: string
  PromptSummary:
    key: key
    columns: [key, name, execution_mode, active_version, status, updated_at]
    fields:
      key: PromptKey
      name: string
      description: string
      status: PromptStatus
      execution_mode: ExecutionMode
      context_kind: string | null
      active_version: VersionNumber
      updated_at: Moment
      tags: list<string>
      metadata: map<json>
  MessageTemplate:
    doc: A role with a template or parts, or else the place of a conversation.
    fields:
      role: {type: optional string, display: badge}
      template: {type: optional string, display: long_text}
      parts: optional list<map<string>>
      placeholder: optional string
  Step:
    doc: One step of a prompt. Its other keys are in the version's `source`.
    columns: [key, type, active]
    fields:
      key: string
      type: {type: string, display: badge}
      active: boolean
      input_mapping: map<json>
      output_mapping: map<json>
  PromptDetail:
    doc: A prompt with the content of one version.
    extends: PromptSummary
    fields:
      version: VersionNumber
      selected_by: SelectedBy
      arm: &arm {type: optional Arm, doc: Only while a roll-out applies.}
      content_hash: string
      labels: {type: map<VersionNumber>, doc: Each label with its version.}
      placeholders: list<Placeholder>
      pins: {type: list<Pin>, doc: The first 100 of those that you can see.}
      body: {type: optional string, display: long_text}
      messages: optional list<MessageTemplate>
      parameters: map<json>
      tools: list<map<json>>
      steps: list<Step>
      values_schema: {type: map<json>, doc: 'The placeholders as a JSON Schema, from which a form can be drawn.'}
      input_schema: optional map<json>
      output_schema: optional map<json>
      model_policy_key: optional string
      source: {type: string, display: long_text, doc: 'The whole version, with what it includes, as YAML.'}
  PromptVersion:
    doc: One immutable version of a prompt.
    key: version
    columns: [version, active, labels, pinned, content_hash, created_at]
    fields:
      version: VersionNumber
      active: boolean
      labels: list<Label>
      pinned: {type: boolean, doc: The caller's tenant is held on this version.}
      content_hash: string
      commit:
        type: optional string
        doc: The commit that brought it, if that is known. It ends in `-dirty` if the folder had other changes.
      created_at: Moment
  Release:
    doc: Where a prompt's active version, label or pin now points.
    fields:
      key: PromptKey
      version: VersionNumber
      previous_version: VersionNumber | null
  Pin:
    doc: A tenant that is held on one version of a prompt.
    key: key
    columns: [key, tenant, label, version, active_version]
    fields:
      key: PromptKey
      tenant: TenantId
      label: {type: Label | null, doc: It holds for calls that name this label. Null for calls that name none.}
      version: VersionNumber
      active_version: VersionNumber
  Rollout:
    doc: A share of the calls for a label, or for the active version, that gets a candidate.
    key: key
    columns: [key, label, stable_version, version, percent, sticky_by]
    fields:
      key: PromptKey
      label: {type: Label | null, doc: Null for the active version.}
      stable_version: {type: VersionNumber, doc: What the other calls get.}
      version: {type: VersionNumber, doc: The candidate.}
      percent: Percent
      sticky_by: StickyBy
  VersionChange:
    columns: [part, kind]
    fields:
      part: string
      kind: ChangeKind
  ChangeKind:
    enum: [added, removed, changed]
    tones: {added: good, removed: bad, changed: info}
  Message:
    doc: A message as the Chat Completions API takes it. One from a conversation is as it was sent.
    open: true
    fields:
      role: {type: string, display: badge}
      content:
        type: optional string | list<map<json>> | null
        display: long_text
        doc: Text, or parts of the types `text`, `image_url` and `file`.
      tool_calls: optional list<map<json>> | null
  TextMessage:
    fields:
      role: {type: string, display: badge}
      content: {type: string, display: long_text}
  Validation:
    doc: What did not stop the render, but may be a mistake.
    fields:
      unknown_placeholders: {type: list<string>, doc: Keys in the template that nothing declares. They render empty.}
      missing_optional: {type: list<string>, doc: Optional placeholders that got no value.}
      ignored_values: {type: list<string>, doc: Values that were sent and not used.}
  Problem:
    doc: What is wrong with one value. It never repeats the value.
    columns: [field, code, message]
    fields:
      field: string
      code: {type: string, display: badge}
      message: string
  VersionChoice:
    fields:
      key: PromptKey
      version: {type: optional VersionNumber, doc: 'This version. By default the tenant''s pin, or else the active one.'}
      label: {type: optional Label, doc: The version that has this label.}
      tenant: &served_tenant
        type: optional TenantId
        doc: The tenant to act for. By default the session's. Naming one needs `kairo.tenant.serve`.
      subject: optional Subject
  RenderRequest:
    extends: VersionChoice
    fields:
      values:
        type: map<json>
        default: {}
        doc: A value for each placeholder. None is logged or stored.
        schema_from: {call: prompts.get, field: values_schema}
      use_context:
        type: boolean
        default: true
        doc: Take the tenant's and the actor's values from the caller. Turning it off needs `kairo.prompt.preview`.
      explain: {type: boolean, default: false, doc: 'Give the whole routing answer as `model`, with why each other model lost.'}
  RunRequest:
    extends: RenderRequest
    fields:
      answers: {type: map<json>, default: {}, doc: 'The model''s answers so far, by step. They need `version`.'}
  ModelCall:
    doc: A call for you to make with your own SDK.
    fields:
      step: {type: string, doc: The key to send the answer back under.}
      messages: list<Message>
      parameters: map<json>
      tools: list<map<json>>
      output_schema: optional map<json>
      model: {type: optional Routing, doc: The model for the step's policy.}
  RunStatus:
    enum: [completed, needs_model, failed]
    tones: {completed: good, needs_model: info, failed: bad}
  StepOutcome:
    enum: [done, skipped, waiting, failed]
    tones: {done: good, skipped: muted, waiting: info, failed: bad}
  TraceEntry:
    columns: [step, type, outcome, detail, next]
    fields:
      step: string
      type: {type: string, display: badge}
      outcome: StepOutcome
      detail: string
      next: optional string
  McpPromptArgument:
    fields:
      name: string
      description: string
      required: boolean
  McpPrompt:
    doc: A prompt as MCP clients list it.
    key: name
    columns: [name, title, description]
    fields:
      name: PromptKey
      title: string
      description: string
      arguments: list<McpPromptArgument>

  # What an SDK holds

  SnapshotScope:
    doc: The values that apply to one tenant, or to none. A part that the token may not read is null.
    fields:
      features: {type: map<json> | null, doc: 'Each feature''s switch: true, false or `{"percent": 10}`.'}
      settings: {type: map<string> | null, doc: Each value as JSON text.}
      defaults: {type: map<json>, doc: 'For prompts that state none, the `execution_mode`.'}
  SnapshotTenant:
    doc: A tenant, with only those values that differ from `any_tenant`.
    extends: SnapshotScope
    fields: {name: string, status: TenantStatus}
  SnapshotRelease:
    doc: Where a label, or the active version, points.
    fields:
      version: VersionNumber
      rollout: SnapshotRollout | null
      pins: {type: map<VersionNumber>, doc: By tenant.}
  SnapshotRollout:
    fields: {version: VersionNumber, percent: Percent, sticky_by: StickyBy}
  SnapshotPrompt:
    fields:
      status: PromptStatus
      tags: list<string>
      metadata: map<json>
      releases: {type: map<SnapshotRelease>, doc: By label. The empty one is the active version.}
      versions: {type: map<string>, doc: 'The content of each version that can be chosen, by number.'}
  Snapshot:
    fields:
      etag: {type: string, in: header, wire: ETag}
      format: {type: integer, doc: It grows when an older SDK would misread the rest.}
      context: {type: map<json>, doc: The values that prompts take from this caller.}
      own: SnapshotScope
      any_tenant: {type: SnapshotScope | null, doc: Null if the token cannot name a tenant.}
      tenants: map<SnapshotTenant>
      prompts: map<SnapshotPrompt>
      models: {type: map<Routing>, doc: By policy.}

  # Logs

  Surface:
    enum: [cli, http, mcp]
  AuditOutcome:
    enum: [succeeded, failed, denied]
    tones: {succeeded: good, failed: warning, denied: bad}
  AuditEvent:
    doc: One change, failure or denial.
    columns: [at, action, target, actor, tenant, outcome, count]
    fields:
      id: integer
      at: Moment
      action: {type: string, display: badge, doc: 'What happened, such as `config.entry.changed`.'}
      outcome: AuditOutcome
      target: {type: string, doc: 'What it happened to: a key, an email address, an id or a capability.'}
      actor: {type: string, doc: 'A user''s email address, `system` or `anonymous`.'}
      session_id: {type: SessionId | null, doc: The session that acted. Its `issued_by` says who made its token.}
      tenant: {type: TenantId | null, doc: Whose data it concerns. Null for global data.}
      surface: {type: Surface | null, doc: Null for what Kairo did by itself.}
      request_id: string | null
      details: map<json>
      count: {type: integer, doc: How often it happened. Like denials or failures of one day share a record.}
      last_at: {type: datetime, doc: When it last happened.}
  ExecutionOutcome:
    enum: [succeeded, failed]
    tones: {succeeded: good, failed: bad}
  Execution:
    doc: One render or run. It holds neither the values nor the text.
    columns: [at, key, version, arm, actor, tenant, outcome, duration_ms]
    fields:
      id: integer
      at: Moment
      key: PromptKey
      version: {type: VersionNumber | null, doc: Null if none was found.}
      selected_by: SelectedBy | null
      label: {type: Label | null, doc: The label that the call named.}
      arm: Arm | null
      operation: {enum: [render, run]}
      actor: string
      tenant: TenantId | null
      outcome: ExecutionOutcome
      error: {type: string | null, doc: The error's code.}
      duration_ms: number
      request_id: string
      count: {type: integer, doc: 'How many renders it stands for. Above 1 where an SDK could not keep a row for each.'}
  ExecutionCount:
    doc: The renders and runs of one version that were chosen in one way.
    columns: [key, label, version, selected_by, arm, count, failed]
    fields:
      key: PromptKey
      label: Label | null
      version: VersionNumber
      selected_by: SelectedBy | null
      arm: Arm | null
      count: integer
      failed: {type: integer, doc: How many of them failed.}
  RenderGroup:
    doc: Renders that differ only in their time.
    fields:
      key: PromptKey
      tenant: TenantId | null
      label: Label | null
      version: VersionNumber | null
      selected_by: SelectedBy | null
      arm: Arm | null
      error:
        enum:
          - prompt_not_found
          - prompt_archived
          - label_not_found
          - placeholder_validation_failed
          - render_too_large
          - mode_not_implemented
          - null
      rows: {type: list<RenderRow>, minItems: 1}
  RenderRow:
    fields:
      at: {type: number, minimum: 0, doc: In seconds since 1970.}
      duration_ms: {type: number, minimum: 0}
      count: {type: integer, minimum: 1, maximum: 1000000000000, default: 1}
  LogFilter:
    fields:
      tenant: {type: optional TenantId, doc: Only this tenant's. A session in a tenant sees no other.}
      actor: {type: optional Word, doc: 'Only those of this email address, or of `system` or `anonymous`.'}
      since: {type: optional datetime, doc: Only from this moment on.}
      until: {type: optional datetime, doc: Only before this moment.}
  Retention:
    fields:
      days: {type: integer | null, doc: How long the audit log keeps a record. Null is for ever.}
  AuditFilter:
    extends: LogFilter
    fields:
      action: {type: optional Word, doc: 'Only the actions that begin with this, such as `session` or `capability.denied`.'}
      target: {type: optional Word, doc: 'Only what happened to this key, id or capability, or to this email address''s user and tokens.'}
  ExecutionFilter:
    extends: LogFilter
    fields:
      key: {type: optional PromptKey, doc: Only this prompt's.}
      outcome: optional ExecutionOutcome
  ImportedPrompt:
    columns: [key, action, file, source]
    fields:
      key: string
      action: {enum: [created, replaced, unchanged]}
      file: {type: string, doc: Kairo's file.}
      source: {type: string, doc: The file that it was translated from.}
  SyncChange:
    columns: [kind, key, action, version, staged_version]
    fields:
      kind: {enum: [permission, role, config, feature, placeholder, catalogue, policy, prompt]}
      key: string
      action: SyncAction
      version: {type: optional VersionNumber, doc: The prompt's active version afterwards.}
      staged_version: {type: optional VersionNumber, doc: 'The file''s version, which `auto_activate: false` keeps from being active.'}
  SyncAction:
    doc: '`reverted` is a return to content that was synced before.'
    enum: [added, changed, reverted, described, removed, archived, restored]
    tones: {added: good, changed: info, reverted: warning, described: muted, removed: bad, archived: bad, restored: good}

errors:
  catalogue_invalid:
    status: 500
    doc: models.yaml cannot be read. Each mistake is listed with its line.
    fields: {diagnostics: list<FileDiagnostic>}
  unknown_model:
    status: 404
    doc: No model has this id or alias.
    fields: {suggestion: optional string}
  unknown_vendor:
    status: 404
    doc: No vendor has this id.
    fields: {suggestion: optional string}
  ambiguous_model:
    status: 409
    doc: More than one model has this id or alias.
    fields: {candidates: list<string>}
  database_unavailable:
    status: 503
    doc: The database cannot be reached, or its schema is not the one that this Kairo needs.
  share_invalid:
    status: 500
    doc: A file in share/ has a mistake. Each is listed with its line, and nothing was changed.
    fields: {diagnostics: list<FileDiagnostic>}
  not_modified: {status: 304, doc: Nothing has changed since the ETag that was sent.}
  import_incomplete:
    status: 422
    doc: Some prompts could not be translated, and have no file. The others were imported.
    fields: {prompts: list<ImportedPrompt>, diagnostics: list<FileDiagnostic>}
  sync_refused:
    status: 409
    doc: These look like the wrong files for this database, so nothing was changed.
  prompt_not_found:
    status: 404
    doc: No prompt has this key.
    fields: {suggestion: optional string}
  prompt_archived: {status: 410, doc: The prompt's file was removed.}
  version_not_found: {status: 404, doc: The prompt has no such version.}
  label_not_found: {status: 404, doc: 'The prompt has no such label, or not on the version that was named.'}
  pin_not_found: {status: 404, doc: The tenant has no pin on this prompt.}
  rollout_not_found: {status: 404, doc: 'The label, or the active version, has no roll-out.'}
  placeholder_validation_failed:
    status: 422
    doc: Values are missing, have the wrong type, or break the version's input schema.
    fields: {missing: list<string>, mistyped: list<string>, problems: list<Problem>}
  render_too_large: {status: 422, doc: These values take the prompt past a limit of size or work.}
  mode_not_implemented:
    status: 501
    doc: A pipeline or workflow cannot be rendered. Use `prompts.run`.
  nothing_to_run:
    status: 409
    doc: A single prompt cannot be run. Use `prompts.render`.
  no_output_schema: {status: 409, doc: The version or step declares no output schema.}
  flag_not_found: {status: 404, doc: 'No feature has this key, and no setting that is not secret.'}
  targeting_key_missing: {status: 400, doc: 'The feature is on for a percentage, and the context names nobody to place.'}
  config_not_found: {status: 404, doc: The setting has no value here.}
  revision_not_found: {status: 404, doc: The setting has no such revision in this scope.}
  revision_conflict:
    status: 409
    doc: Someone changed the value since the revision that was stated. `revision` is the current one.
    fields: {revision: integer}
  tenant_not_found: {status: 404, doc: No tenant has this id.}
  tenant_exists: {status: 409, doc: A tenant has this id already.}
  tenant_suspended: {status: 409, doc: 'The tenant is suspended, so it can have no new session and no render.'}
  user_not_found: {status: 404, doc: No user has this email address.}
  user_exists: {status: 409, doc: A user has this email address already.}
  last_admin: {status: 409, doc: Only the local operator can demote or remove the last portal admin.}
  membership_not_found: {status: 404, doc: The user is not a member of the tenant.}
  session_not_found: {status: 404, doc: No session that you can see has this id.}
  cannot_adopt: {status: 409, doc: Adopting this token would free it from none of its issuers.}

capabilities:
  models.list:
    summary: List the catalogue's vendors and models.
    doc: >-
      Models come in order of routing preference, each with the source and the age of its facts.
      `diagnostics` lists what is wrong or stale in the catalogue.
    access: kairo.models.read
    http: GET /v1/models
    input:
      vendor: {type: optional string, doc: Only this vendor's models.}
      capability: {type: optional ModelCapability, doc: Only models that can do this.}
      status: {type: optional ModelStatus, doc: Only models with this status.}
      id: {type: optional string, doc: Only the model with this id or alias.}
    output:
      fields:
        vendors: list<Vendor>
        models: list<Model>
        diagnostics: list<FileDiagnostic>
    errors: [unknown_model, unknown_vendor, catalogue_invalid]
    examples:
      - name: models that read images
        input: {capability: vision}
        output: {}
      - name: an unknown model
        input: {id: no-such-model}
        error: unknown_model

  models.route:
    summary: Choose a model for a need, and say why each other one lost.
    doc: >-
      The first model in the catalogue that passes every check is selected, and the others that pass are
      its fallbacks. A retired model is never selected, and a deprecated one only by name. When nothing
      qualifies, `selected` is null. No vendor is called.
    access: kairo.models.read
    http: GET /v1/models/route
    input:
      require: {type: list<ModelCapability>, default: [], doc: What the model must be able to do.}
      min_context: {type: optional integer, minimum: 1, doc: The tokens of input that the model must take.}
      vendor: {type: optional string, doc: Only this vendor's models.}
      local_only: {type: boolean, default: false, doc: Only models that run on your own machines.}
      model: {type: optional string, doc: 'Only this model, by id or alias. It is still checked.'}
      models: {type: list<string>, default: [], doc: 'Only these models, in this order of preference.'}
      as_of: {type: optional date, doc: 'The day to judge retirements by. Today, in UTC, if left out.'}
    output: Routing
    errors: [unknown_model, unknown_vendor, ambiguous_model, catalogue_invalid]
    examples:
      - name: a long document with images
        input: {require: [vision], min_context: 200000, as_of: '2027-01-02'}
        output: {as_of: '2027-01-02'}
      - name: nothing qualifies
        input: {min_context: 1000000000000}
        output: {selected: null, fallbacks: []}
      - name: an unknown vendor
        input: {vendor: no-such-vendor}
        error: unknown_vendor

  prompts.list:
    summary: List prompts by key.
    access: kairo.prompt.registry.read
    http: GET /prompts
    input:
      search: {type: optional Word, doc: 'Only prompts with this text in their key, name or tags.'}
      tag: {type: optional Word, doc: Only prompts with this tag.}
      status: {type: PromptStatus, default: active}
    output: page<PromptSummary>
    examples:
      - input: {search: example.summarize}
        output: {items: [{key: example.summarize, active_version: 1}]}

  prompts.get:
    summary: Show a prompt, with the version that you would render.
    access: kairo.prompt.registry.read
    http: GET /prompts/{key}
    input: VersionChoice
    output: PromptDetail
    errors: [prompt_not_found, version_not_found, label_not_found, tenant_not_found, tenant_suspended]
    examples:
      - input: {key: example.summarize}
        output: {version: 1, selected_by: active, execution_mode: single}
      - name: an unknown key
        input: {key: example.sumarize}
        error: prompt_not_found

  prompts.render:
    summary: Fill in a prompt's placeholders.
    doc: >-
      Renders the first active template step, or else the body or the messages. A value is never escaped
      and never read as a template. The answer says which version was used and why.
    access: kairo.prompt.render
    http: POST /prompts/{key}/render
    effect: read
    input: RenderRequest
    output:
      fields:
        key: PromptKey
        version: VersionNumber
        selected_by: SelectedBy
        arm: *arm
        text: {type: string, display: long_text}
        messages: {type: optional list<Message>, doc: A chat prompt's messages.}
        parameters: {type: map<json>, doc: 'For the model call, such as `temperature`.'}
        tools: list<map<json>>
        output_schema: optional map<json>
        tags: list<string>
        metadata: map<json>
        validation: Validation
        model: {type: optional Routing, doc: The model for the prompt's policy.}
    errors:
      - tenant_not_found
      - tenant_suspended
      - prompt_not_found
      - prompt_archived
      - version_not_found
      - label_not_found
      - placeholder_validation_failed
      - render_too_large
      - mode_not_implemented
      - catalogue_invalid
    examples:
      - name: a summary
        input: {key: example.summarize, values: {text: The tide came in at six and went out at noon.}}
        output: {version: 1, selected_by: active}
      - name: a missing value
        input: {key: example.summarize}
        error: placeholder_validation_failed
      - name: a pipeline
        input: {key: kairo.pipeline.placeholder}
        error: mode_not_implemented

  prompts.run:
    summary: Run a pipeline or workflow up to its next model call.
    doc: >-
      Kairo keeps no state and calls no model. When `status` is `needs_model`, make the call in `call`
      yourself, add the answer to `answers` under `call.step`, and run again with the same values and this
      `version`.
    access: kairo.prompt.render
    http: POST /prompts/{key}/run
    effect: read
    input: RunRequest
    output:
      fields:
        key: PromptKey
        version: VersionNumber
        selected_by: SelectedBy
        arm: *arm
        status: RunStatus
        output: {type: json, doc: The result of the last step.}
        call: optional ModelCall
        problems: {type: list<Problem>, doc: Why the run failed.}
        values: {type: map<json>, doc: What the steps' output mappings have set.}
        trace: list<TraceEntry>
        validation: Validation
      actions:
        - title: Answer this step
          call: prompts.run
          when: {status: needs_model}
          input: {version: version}
          ask: {answers: call.step}
    errors:
      - prompt_not_found
      - prompt_archived
      - version_not_found
      - label_not_found
      - placeholder_validation_failed
      - render_too_large
      - nothing_to_run
      - tenant_not_found
      - tenant_suspended
      - catalogue_invalid
    examples:
      - name: the first call of a workflow
        input: {key: example.ticket, values: {ticket: I was charged twice.}}
        output: {version: 1, status: needs_model}

  prompts.check_output:
    summary: Check a model's answer against a prompt's output schema.
    access: kairo.prompt.render
    http: POST /prompts/{key}/check-output
    effect: read
    input:
      key: PromptKey
      output: {type: json, doc: 'The answer. Text is read as JSON, inside a code fence too.'}
      version: {type: optional VersionNumber, doc: The version that was rendered.}
      label: {type: optional Label, doc: The version that has this label.}
      tenant: *served_tenant
      subject: optional Subject
      step: {type: optional Word, doc: Check against this step's schema.}
    output:
      fields:
        key: PromptKey
        version: VersionNumber
        valid: boolean
        value: {type: json, doc: The answer as JSON.}
        problems: list<Problem>
    errors:
      - prompt_not_found
      - version_not_found
      - label_not_found
      - no_output_schema
      - render_too_large
      - tenant_not_found
      - tenant_suspended
    examples:
      - name: an answer that is not JSON
        input: {key: example.extract_contact, output: I could not find one.}
        output: {valid: false}

  prompts.versions.list:
    summary: List a prompt's versions, newest first.
    access: kairo.prompt.registry.read
    http: GET /prompts/{key}/versions
    input: {key: PromptKey}
    output: page<PromptVersion>
    errors: [prompt_not_found]
    examples:
      - input: {key: example.summarize}
        output: {items: [{version: 1, active: true}]}

  prompts.compare:
    summary: Show what differs between two versions of a prompt.
    access: kairo.prompt.registry.read
    http: GET /prompts/{key}/compare
    input:
      key: PromptKey
      from_version: {type: optional VersionNumber, doc: 'By default the one before `to_version`; for version 1, the newest.'}
      to_version: {type: optional VersionNumber, doc: By default the active one.}
    output:
      fields:
        key: PromptKey
        from_version: VersionNumber
        to_version: VersionNumber
        changes: list<VersionChange>
        diff: {type: string, display: diff}
    errors: [prompt_not_found, version_not_found]
    examples:
      - input: {key: example.summarize, from_version: 1, to_version: 1}
        output: {changes: [], diff: ''}

  prompts.activate:
    summary: Release a version, or roll back to one.
    doc: >-
      It stays active until the prompt's file changes again. A roll-out for the active version ends. A tenant
      with a pin keeps its own version.
    access: kairo.prompt.release
    http: POST /prompts/{key}/activate
    input: {key: PromptKey, version: VersionNumber}
    output: Release
    errors: [prompt_not_found, prompt_archived, version_not_found]
    examples:
      - input: {key: example.summarize, version: 1}
        output: {version: 1}
      - name: an unknown version
        input: {key: example.summarize, version: 99}
        error: version_not_found

  prompts.labels.set:
    summary: Put a label on a version, moving it from any other.
    doc: The label's roll-out ends. A tenant with a pin for the label keeps its own version.
    access: kairo.prompt.release
    http: PUT /prompts/{key}/labels/{label}
    input: {key: PromptKey, label: Label, version: VersionNumber}
    output: Release
    errors: [prompt_not_found, prompt_archived, version_not_found]
    examples:
      - input: {key: example.summarize, label: staging, version: 1}
        output: {version: 1, previous_version: null}

  prompts.labels.remove:
    summary: Remove a label.
    access: kairo.prompt.release
    http: DELETE /prompts/{key}/labels/{label}
    input: {key: PromptKey, label: Label}
    errors: [label_not_found]
    examples:
      - input: {key: example.summarize, label: no-such-label}
        error: label_not_found

  prompts.rollouts.list:
    summary: List the roll-outs that are under way.
    access: kairo.prompt.registry.read
    http: GET /prompt-rollouts
    input:
      key: {type: optional PromptKey, doc: Only this prompt's.}
    output: page<Rollout>
    examples:
      - output: {items: []}

  prompts.rollouts.set:
    summary: Send a percentage of the calls for a label, or for the active version, to a candidate.
    doc: >-
      Raising the percentage moves nobody back. To finish, put the label on the candidate, or activate it.
    access: kairo.prompt.release
    http: PUT /prompts/{key}/rollout
    input:
      key: PromptKey
      version: {type: VersionNumber, doc: The candidate.}
      percent: Percent
      label: &rolled_label
        type: optional Label
        doc: For calls that name this label. By default, for those that name none.
        blank: calls that name no label
      sticky_by: {type: optional StickyBy, doc: 'What keeps a call on its side. By default as it was, or else `subject`.'}
    output: Rollout
    errors: [prompt_not_found, prompt_archived, version_not_found, label_not_found]
    examples:
      - name: an unknown candidate
        input: {key: example.summarize, version: 99, percent: 10}
        error: version_not_found

  prompts.rollouts.remove:
    summary: End a roll-out, so that every call gets the stable version again.
    access: kairo.prompt.release
    http: DELETE /prompts/{key}/rollout
    input: {key: PromptKey, label: *rolled_label}
    errors: [rollout_not_found]
    examples:
      - input: {key: example.summarize}
        error: rollout_not_found

  prompts.pins.list:
    summary: List the versions that tenants are held on.
    access: kairo.prompt.registry.read
    http: GET /prompt-pins
    input:
      key: {type: optional PromptKey, doc: Only this prompt's.}
      tenant: &only_tenant
        type: optional TenantId
        doc: Only this tenant's. A session in a tenant sees no other.
        blank: all tenants
    output: page<Pin>
    errors: [tenant_not_found]
    examples:
      - output: {items: []}

  prompts.pins.set:
    summary: Hold a tenant on one version, whichever is active or has the label.
    access: kairo.prompt.pin
    http: PUT /prompts/{key}/pin
    input:
      key: PromptKey
      version: VersionNumber
      tenant: &for_tenant {type: optional TenantId, doc: The tenant to act for. By default the session's.}
      label: *rolled_label
    output: Release
    errors: [prompt_not_found, prompt_archived, version_not_found, label_not_found, tenant_not_found]
    examples:
      - name: an unknown tenant
        input: {key: example.summarize, version: 1, tenant: nobody}
        error: tenant_not_found

  prompts.pins.remove:
    summary: Let a tenant follow the active version, or the label, again.
    access: kairo.prompt.pin
    http: DELETE /prompts/{key}/pin
    input: {key: PromptKey, tenant: *for_tenant, label: *rolled_label}
    errors: [pin_not_found, tenant_not_found]
    examples:
      - name: no tenant
        input: {key: example.summarize}
        error: invalid_input

  prompts.mcp.list:
    summary: List the prompts that MCP clients are offered.
    doc: Pipelines and workflows are left out, since they cannot be rendered.
    access: kairo.prompt.registry.read
    http: GET /mcp-prompts
    surfaces: [http, mcp]
    output: page<McpPrompt>
    examples:
      - output: {next_cursor: null}

  prompts.mcp.get:
    summary: Render a prompt from arguments that are all text, as MCP clients send them.
    access: kairo.prompt.render
    http: POST /mcp-prompts/{name}
    effect: read
    surfaces: [http, mcp]
    input:
      name: PromptKey
      arguments: {type: map<string>, default: {}}
    output:
      fields:
        description: string
        messages: list<TextMessage>
    errors:
      - prompt_not_found
      - prompt_archived
      - placeholder_validation_failed
      - render_too_large
      - mode_not_implemented
    examples:
      - input: {name: example.summarize, arguments: {text: The tide came in at six.}}
        output: {messages: [{role: user}]}

  prompts.import:
    summary: Write prompt files from those of Langfuse, Dotprompt or Prompty.
    doc: >-
      Whatever reads differently, or is left out, is listed with its file and line. A prompt that Mustache
      cannot say gets no file. No database is needed.
    access: kairo.operate
    http: POST /prompt-imports/{path}
    surfaces: [cli]
    input:
      path: {type: string, pattern: '^[^\x00]+$', doc: 'A .json, .prompt or .prompty file, or a folder of them.'}
      into:
        type: optional string
        pattern: '^[^\x00]+$'
        doc: The folder whose prompts/ gets the files. By default KAIRO_SHARE, or else the current one.
      overwrite: {type: boolean, default: false, doc: Replace a prompt's file that has other content.}
      dry_run: {type: boolean, default: false, doc: 'Show what would be written, and write nothing.'}
    output:
      fields:
        dry_run: boolean
        prompts: list<ImportedPrompt>
        diagnostics: list<FileDiagnostic>
    errors: [import_incomplete]
    examples:
      - input: {path: no-such-export.json}
        error: invalid_input

  placeholders.list:
    summary: List the placeholders of each context kind.
    access: kairo.prompt.registry.read
    http: GET /placeholders
    input:
      context_kind: {type: optional Word, doc: 'Only this kind''s, such as `kairo.tenant_context`.'}
    output: page<Placeholder>
    examples:
      - input: {context_kind: no.such_context}
        output: {items: []}

  config.list:
    summary: List settings, each with the value that applies.
    doc: A caller who sees every tenant also gets a row for each tenant's own value.
    access: kairo.config.registry.read
    http: GET /config
    input:
      prefix: {type: optional ConfigKey, doc: Only keys that begin with this.}
      scope: {type: optional ConfigScope, doc: Only values of this scope.}
      tenant: *for_tenant
      subject: &placed {type: optional Word, doc: 'Whom a percentage places, such as a user''s id. By default the tenant.'}
    output: page<ConfigEntry>
    errors: [tenant_not_found]
    examples:
      - input: {prefix: prompt.default}
        output: {items: [{key: prompt.default_execution_mode, value: single}]}

  config.get:
    summary: Show the value of a setting that applies.
    access: kairo.config.registry.read
    http: GET /config/{key}
    input: {key: ConfigKey, tenant: *for_tenant, subject: *placed}
    output: ConfigEntry
    errors: [config_not_found, tenant_not_found]
    examples:
      - input: {key: prompt.render_logging_enabled}
        output: {value: true, scope: global, is_default: true}

  config.set:
    summary: Set a value, for one tenant or for everyone.
    doc: >-
      The global scope needs `kairo.config.global.manage`. The key `features.FEATURE.enabled` switches a
      feature: true, false, or `{"percent": 10}`.
    access: kairo.config.registry.manage
    http: POST /config
    idempotent: true
    input:
      key: ConfigKey
      value: json
      scope: &scope {type: optional ConfigScope, doc: 'By default `tenant` when acting for one, else `global`.'}
      is_secret:
        type: boolean
        default: false
        doc: 'Accept only a reference, such as `{"ref": "env", "name": "ACME_KEY"}`.'
      tenant: &whose_value
        type: optional TenantId
        doc: The tenant to act for. By default the session's.
        blank: all tenants (the global value)
      revision: &replaced
        type: optional Revision
        doc: The revision that this replaces, or 0 for no value. If it is not the current one, nothing changes.
      percent:
        type: optional Percent
        doc: Give the value to only this share of subjects. The others keep the one that applies now.
        blank: everyone
    output: ConfigEntry
    errors: [config_not_found, tenant_not_found, revision_conflict]
    examples:
      - input: {key: support.signature, value: The support team}
        output: {scope: global, is_default: false}
      - name: a secret in plain text
        input: {key: acme.api_key, value: plain text, is_secret: true}
        error: invalid_input

  config.remove:
    summary: Remove a value, so that the global one or the default applies again.
    access: kairo.config.registry.manage
    http: DELETE /config/{key}
    input: {key: ConfigKey, scope: *scope, tenant: *whose_value, revision: *replaced}
    errors: [config_not_found, tenant_not_found, revision_conflict]
    examples:
      - name: a default is not a value to remove
        input: {key: prompt.render_logging_enabled}
        error: config_not_found

  config.history:
    summary: List the values that a setting has had in one scope, newest first.
    access: kairo.config.registry.manage
    http: GET /config/{key}/history
    input: {key: ConfigKey, scope: *scope, tenant: *whose_value}
    output: page<ConfigRevision>
    errors: [tenant_not_found]
    examples:
      - input: {key: support.signature}
        output: {items: [{revision: 1, value: The support team}]}

  config.restore:
    summary: Set the value of an earlier revision again, as a new revision.
    access: kairo.config.registry.manage
    http: POST /config/{key}/restore
    idempotent: true
    input:
      key: ConfigKey
      to_revision: {type: Revision, doc: The revision whose value to take.}
      scope: *scope
      tenant: *whose_value
      revision: *replaced
    output: ConfigEntry
    errors: [revision_not_found, revision_conflict, tenant_not_found]
    examples:
      - input: {key: support.signature, to_revision: 1}
        output: {value: The support team, revision: 2}
      - name: a change that came too late
        input: {key: support.signature, to_revision: 1, revision: 1}
        error: revision_conflict

  features.list:
    summary: List features, and whether each is on.
    access: kairo.feature.registry.read
    http: GET /features
    input:
      tenant: *for_tenant
      subject: *placed
    output: page<Feature>
    errors: [tenant_not_found]
    examples:
      - input: {limit: 1}
        output: {items: [{key: kairo.config.registry, enabled: true, origin: default}]}

  snapshot.get:
    summary: Fetch the prompts, features and settings that this token may read.
    access: kairo.prompt.render
    http: GET /snapshot
    surfaces: [http]
    input:
      if_none_match: {type: optional string, in: header, wire: If-None-Match}
    output: Snapshot
    errors: [not_modified, catalogue_invalid]
    examples:
      - output: {format: 1}

  ofrep.evaluate:
    summary: Evaluate one feature or setting, by the OpenFeature Remote Evaluation Protocol.
    doc: A setting also needs `kairo.config.registry.read`. A secret one is never found.
    access: kairo.feature.registry.read
    prefix: /ofrep/v1
    http: POST /evaluate/flags/{key}
    effect: read
    surfaces: [cli, http]
    open: true
    input:
      key: {type: string, pattern: '^[^\x00]+$'}
      context: optional EvaluationContext | null
    output: FlagEvaluation
    errors: [flag_not_found, targeting_key_missing]
    error_format:
      body: {key: $path.key, errorCode: $code, errorDetails: $detail}
      codes:
        flag_not_found: FLAG_NOT_FOUND
        targeting_key_missing: TARGETING_KEY_MISSING
        invalid_input: INVALID_CONTEXT
      other_code: GENERAL
    examples:
      - input: {key: kairo.prompt.registry, context: {targetingKey: user-17}}
        output: {value: true, reason: STATIC, variant: 'on'}
      - name: an unknown key
        input: {key: no.such.flag}
        error: flag_not_found

  ofrep.evaluate_all:
    summary: Evaluate every feature and setting, by the OpenFeature Remote Evaluation Protocol.
    doc: Send the `ETag` back as `If-None-Match`, and the answer is 304 until it would differ.
    access: kairo.feature.registry.read
    prefix: /ofrep/v1
    http: POST /evaluate/flags
    effect: read
    surfaces: [cli, http]
    open: true
    input:
      context: optional EvaluationContext | null
      if_none_match: {type: optional string, in: header, wire: If-None-Match}
    output:
      fields:
        flags: list<FlagEvaluation | FlagFailure>
        etag: {type: string, in: header, wire: ETag}
    errors: [not_modified]
    error_format:
      body: {errorCode: $code, errorDetails: $detail}
      codes: {invalid_input: INVALID_CONTEXT}
      other_code: GENERAL
    examples:
      - input: {context: {targetingKey: user-17}}
        output: {}

  tenants.list:
    summary: List the tenants that you can see.
    access: authenticated
    http: GET /tenants
    output: page<Tenant>
    examples:
      - output: {items: []}

  tenants.create:
    summary: Create a tenant.
    access: kairo.tenant.manage
    http: POST /tenants/{id}
    idempotent: true
    status: 201
    input:
      id: TenantId
      name: {type: optional DisplayName, doc: What prompts get as `tenant_name`. By default the id.}
    output: Tenant
    errors: [tenant_exists]
    examples:
      - input: {id: acme, name: Acme}
        output: {id: acme, status: active}

  tenants.update:
    summary: Rename, suspend or resume a tenant.
    access: kairo.tenant.manage
    http: PATCH /tenants/{id}
    input:
      id: TenantId
      name: optional DisplayName
      status: optional TenantStatus
    output: Tenant
    errors: [tenant_not_found]
    examples:
      - input: {id: acme, name: Acme Ltd}
        output: {name: Acme Ltd}

  tenants.erase:
    summary: Delete a tenant with its data, and take its id and name out of the logs.
    doc: Its memberships, sessions, pins and settings go. Its records stay, in their order, under an alias.
    access: kairo.tenant.manage
    http: POST /tenants/{id}/erase
    effect: destroy
    input:
      id: TenantId
      with_users:
        type: boolean
        default: false
        doc: Also erase each member who has no other tenant, and no role beyond `portal_user`.
    output: TenantErasure
    errors: [tenant_not_found]
    examples:
      - input: {id: nobody}
        error: tenant_not_found

  users.list:
    summary: List users by email address.
    access: kairo.user.manage
    http: GET /users
    input:
      search: {type: optional Word, doc: Only users with this text in their address or name.}
    output: page<User>
    examples:
      - output: {items: []}

  users.create:
    summary: Create a user.
    access: kairo.user.manage
    http: POST /users/{email}
    idempotent: true
    status: 201
    input:
      email: Email
      name: {type: optional DisplayName, doc: What prompts get as `actor_name`. By default the address.}
      portal_role: {type: PortalRole, default: portal_user}
    output: User
    errors: [user_exists]
    examples:
      - input: {email: ada@example.com, name: Ada}
        output: {portal_role: portal_user}

  users.update:
    summary: Change a user's name or portal role.
    access: kairo.user.manage
    http: PATCH /users/{email}
    input:
      email: Email
      name: optional DisplayName
      portal_role: optional PortalRole
    output: ChangedUser
    errors: [user_not_found, last_admin]
    examples:
      - input: {email: ada@example.com, portal_role: portal_admin}
        output: {name: Ada, portal_role: portal_admin}

  users.remove:
    summary: Remove a user, with their memberships and sessions.
    access: kairo.user.manage
    http: DELETE /users/{email}
    input: {email: Email}
    output: Removal
    errors: [user_not_found, last_admin]
    examples:
      - input: {email: nobody@example.com}
        error: user_not_found

  users.erase:
    summary: Remove a user, and take their address and name out of the logs.
    doc: The records stay, in their order, under an alias. It also works for a user who was removed earlier.
    access: kairo.user.manage
    http: POST /users/{email}/erase
    effect: destroy
    input: {email: Email}
    output: UserErasure
    errors: [user_not_found, last_admin]
    examples:
      - input: {email: never.seen@example.com}
        error: user_not_found

  users.link:
    summary: Say which account at the identity provider a user is.
    doc: >-
      A first sign-in with a verified email address does this by itself. Use it for a machine client, for a provider that
      verifies no address, or when a user's account there was replaced.
    access: kairo.operate
    http: PUT /users/{email}/identity
    surfaces: [cli]
    input:
      email: Email
      subject: {type: string, minLength: 1, maxLength: 255, doc: The `sub` of the account's tokens.}
      issuer: {type: optional string, minLength: 1, maxLength: 500, doc: By default KAIRO_OIDC_ISSUER.}
    errors: [user_not_found]
    examples:
      - input: {email: nobody@example.com, subject: '248289761001', issuer: 'https://id.example.com'}
        error: user_not_found

  memberships.list:
    summary: List who belongs to a tenant.
    access: kairo.membership.manage
    http: GET /memberships
    input:
      email: {type: optional Email, doc: Only this user's.}
      tenant: *only_tenant
    output: page<Membership>
    errors: [tenant_not_found]
    examples:
      - output: {items: []}

  memberships.set:
    summary: Add a user to a tenant, or change their role in it.
    doc: Adding needs `kairo.user.manage`, since users belong to no one tenant.
    access: kairo.membership.manage
    http: PUT /memberships/{email}
    input: {email: Email, role: TenantRole, tenant: *for_tenant}
    output: ChangedMembership
    errors: [user_not_found, tenant_not_found]
    examples:
      - input: {email: ada@example.com, role: tenant_admin, tenant: acme}
        output: {tenant: acme, role: tenant_admin}

  memberships.remove:
    summary: Remove a user from a tenant, and revoke their sessions in it.
    access: kairo.membership.manage
    http: DELETE /memberships/{email}
    input: {email: Email, tenant: *for_tenant}
    output: Removal
    errors: [membership_not_found, tenant_not_found]
    examples:
      - input: {email: nobody@example.com, tenant: acme}
        error: membership_not_found

  sessions.list:
    summary: List sessions, newest first.
    doc: Without `kairo.session.manage` you see only your own.
    access: authenticated
    http: GET /sessions
    input:
      email: {type: optional Email, doc: Only this user's.}
      status: optional SessionStatus
      tenant: *only_tenant
    output: page<Session>
    errors: [tenant_not_found]
    examples:
      - output: {items: []}

  sessions.create:
    summary: Issue a token for a user, in one tenant or in none.
    doc: >-
      The token is shown once. Nobody can issue one for a user who may do more than they may. It ends when its
      issuer loses that right, unless another admin adopts it.
    access: kairo.session.manage
    http: POST /users/{email}/sessions
    idempotent: true
    status: 201
    surfaces: [cli, http]
    input:
      email: Email
      tenant: *for_tenant
      name: {type: optional DisplayName, doc: 'What the session is for, such as `checkout service`.'}
      expires_in:
        type: string
        pattern: '^([1-9][0-9]{0,4}[smh]|[1-9][0-9]{0,3}d)$'
        default: 7d
        doc: 'Seconds, minutes, hours or days: `30m`, `12h`, `365d`. At most `9999d`.'
    output: NewSession
    errors: [user_not_found, membership_not_found, tenant_suspended, tenant_not_found]
    examples:
      - name: a long-lived token for a service
        input: {email: ada@example.com, tenant: acme, name: checkout service, expires_in: 365d}
        output: {tenant: acme, status: active}

  sessions.adopt:
    summary: Take over as a token's issuer, so that it outlives those it had.
    doc: Its earlier issuers may still know the token. If they are not to be trusted, issue a new one.
    access: kairo.session.manage
    http: POST /sessions/{id}/adopt
    surfaces: [cli, http]
    input: {id: SessionId}
    output: Session
    errors: [session_not_found, cannot_adopt, tenant_suspended]
    examples:
      - input: {id: 00000000-0000-4000-8000-000000000000}
        error: session_not_found

  sessions.revoke:
    summary: Revoke a session.
    doc: Without `kairo.session.manage` you can revoke only your own.
    access: authenticated
    http: DELETE /sessions/{id}
    input: {id: SessionId}
    errors: [session_not_found]
    examples:
      - input: {id: 00000000-0000-4000-8000-000000000000}
        error: session_not_found

  sessions.link:
    summary: Make a link that signs one person in to the Cockpit, once.
    access: kairo.operate
    http: POST /sign-in-links
    surfaces: [cli]
    input:
      email: {type: optional Email, doc: 'By default operator@localhost, a portal admin made for the purpose.'}
      tenant: {type: optional TenantId, doc: The tenant to sign in to.}
      server: {type: optional Word, doc: 'Where the browser reaches Kairo. By default where `kairo serve` last listened.'}
    output:
      fields:
        link: {type: string, secret: true}
        expires_at: Moment
    errors: [user_not_found, membership_not_found, tenant_suspended, tenant_not_found]
    examples:
      - input: {email: nobody@example.com}
        error: user_not_found

  sessions.sign_in:
    summary: Trade the code of a sign-in link for a token.
    doc: To sign in without a token, run `kairo sessions link` where Kairo runs, and open the link. Each works once.
    access: public
    http: POST /sign-in
    surfaces: [cli, http]
    input:
      code: {type: string, maxLength: 200, secret: true}
    output: NewSession
    examples:
      - name: an unknown code
        input: {code: not-a-code}
        error: unauthenticated

  sessions.sign_out:
    summary: Revoke the session that makes this call.
    access: authenticated
    http: POST /sign-out
    surfaces: [cli, http]

  roles.list:
    summary: List the roles, each with its permissions.
    access: authenticated
    http: GET /roles
    output: page<Role>
    examples:
      - input: {limit: 1}
        output: {items: [{name: portal_admin}]}

  me.entitlements:
    summary: Show your permissions, and the features that are on for you.
    access: authenticated
    http: GET /me/entitlements
    output: Entitlements
    examples:
      - output: {enforcement: probe, tenant: null, features: {kairo.prompt.registry: {enabled: true}}}

  audit.list:
    summary: List changes, failures and denials, newest first.
    access: kairo.audit.read
    http: GET /audit
    input: AuditFilter
    output: page<AuditEvent>
    errors: [tenant_not_found]
    examples:
      - input: {action: registry.sync.completed}
        output: {items: [{actor: system, outcome: succeeded}]}

  audit.prune:
    summary: Delete the records of the audit log that are older than some days.
    doc: The records of pruning and of the retention period stay.
    access: kairo.audit.prune
    http: DELETE /audit
    input:
      older_than_days: {type: optional integer, minimum: 0, maximum: 36500, doc: By default the retention period.}
    output:
      fields: {deleted: integer, before: datetime}
    examples:
      - input: {older_than_days: 90}
        output: {deleted: 0}

  audit.retention.get:
    summary: Show how long the audit log keeps a record.
    access: kairo.audit.read
    http: GET /audit/retention
    output: Retention
    examples:
      - output: {days: null}

  audit.retention.set:
    summary: Keep audit records for some days. Servers delete the older ones, within the hour.
    access: kairo.audit.prune
    http: PUT /audit/retention
    effect: destroy
    input:
      days: {type: integer, minimum: 1, maximum: 36500}
    output: Retention
    examples:
      - input: {days: 400}
        output: {days: 400}

  audit.retention.remove:
    summary: Keep audit records for ever.
    access: kairo.audit.prune
    http: DELETE /audit/retention
    effect: write
    output: Retention
    examples:
      - output: {days: null}

  executions.list:
    summary: List renders and runs, newest first.
    access: kairo.execution.read
    http: GET /executions
    input: ExecutionFilter
    output: page<Execution>
    errors: [tenant_not_found]
    examples:
      - input: {key: example.summarize, outcome: failed}
        output: {items: [{error: placeholder_validation_failed}]}

  executions.summary:
    summary: Count renders and runs by prompt, label, version and side of a roll-out.
    access: kairo.execution.read
    http: GET /executions/summary
    input: ExecutionFilter
    output:
      fields: {items: list<ExecutionCount>}
    errors: [tenant_not_found]
    examples:
      - input: {key: no.such.prompt}
        output: {items: []}

  executions.record:
    summary: Add renders that an SDK made in its own process to the log.
    doc: A batch has at most 5,000 rows. One that is sent again is stored once.
    access: kairo.prompt.render
    http: POST /executions
    surfaces: [http]
    input:
      batch: uuid
      groups: list<RenderGroup>
    examples:
      - input: {batch: 00000000-0000-4000-8000-000000000000, groups: []}

  executions.prune:
    summary: Delete the rows of the execution log that are older than some days.
    access: kairo.execution.prune
    http: DELETE /executions
    input:
      older_than_days: {type: integer, minimum: 0, maximum: 36500}
      tenant: *only_tenant
    output:
      fields: {deleted: integer, before: datetime}
    errors: [tenant_not_found]
    examples:
      - input: {older_than_days: 90}
        output: {deleted: 0}

  registry.check:
    summary: Find every mistake in the files of share/ and run the prompts' tests, without a database.
    doc: Errors make it fail with `share_invalid`. Warnings are listed in the answer.
    access: kairo.registry.check
    http: GET /registry/check
    output:
      fields:
        prompts: integer
        features: integer
        placeholders: integer
        settings: integer
        model_policies: integer
        tests: {type: integer, doc: How many of the prompts' tests were run.}
        diagnostics: list<FileDiagnostic>
    examples:
      - output: {features: 3}

  registry.diff:
    summary: Say what the changes to the files since a git revision do to callers.
    doc: Exits with 1 on a breaking or unclear finding that accept.yaml does not accept. No database is needed.
    access: kairo.operate
    http: GET /registry/diff/{revision}
    surfaces: [cli]
    input:
      revision: {type: Word, doc: 'A commit, branch or tag, or the path of a folder that holds the earlier files.'}
      merge_base: {type: boolean, default: false, doc: Compare with the commit where HEAD left that branch.}
      format:
        enum: [text, markdown, json, github]
        default: text
        doc: '`markdown` is for a comment or a job summary, and `github` prints annotations.'
    output:
      fields:
        passed: {type: boolean, display: verdict}
        findings: {type: list<json>, doc: As in the `json` format.}
        report: {type: string, display: report}
    examples:
      - input: {revision: no-such-revision}
        error: invalid_input

  registry.sync:
    summary: Make the database match the files of share/.
    doc: >-
      Migrates first. A changed file becomes its prompt's active version, and a removed file's prompt is
      archived. Either all of it happens or none.
    access: kairo.operate
    http: POST /registry/sync
    surfaces: [cli]
    input:
      dry_run: {type: boolean, default: false, doc: 'Show what would change, and change nothing.'}
      'yes':
        type: boolean
        default: false
        doc: Go ahead even if this archives most of your prompts, or goes back to an older release.
    output:
      fields:
        dry_run: boolean
        changes: list<SyncChange>
        diagnostics: list<FileDiagnostic>
    errors: [sync_refused]
    examples:
      - input: {dry_run: true}
        output: {dry_run: true}

  db.migrate:
    summary: Bring the database's schema up to date.
    access: kairo.operate
    http: POST /db/migrate
    surfaces: [cli]
    output:
      fields:
        database: {type: string, doc: 'Where it is, without credentials.'}
        previous_revision: string | null
        revision: string
    examples:
      - output: {}
