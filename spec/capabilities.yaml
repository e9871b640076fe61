capsmith: 1

service:
  name: kairo
  version: 0.1.0
  summary: A registry of prompts, features, configuration and AI models.
  handlers: kairo.handlers

groups:
  models: Look up AI models, and choose one for a need.

permissions:
  kairo.models.read: See the model catalogue and route against it.

roles:
  portal_admin: [kairo.models.read]
  portal_user: [kairo.models.read]

types:
  FileDiagnostic:
    doc: A problem in one of the files of share/.
    columns: [severity, file, line, code, message]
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
      fallbacks: {type: list<Model>, doc: 'The other models that pass, in order of preference.'}
      excluded: list<Exclusion>
      as_of: date
      oldest_facts_days: {type: optional integer, doc: The age of the oldest facts in the catalogue.}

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

capabilities:
  models.list:
    summary: List the catalogue's vendors and models.
    doc: >-
      Models come in order of routing preference, each with the source and the age of its facts.
      `diagnostics` lists what is wrong or stale in the catalogue.
    access: kairo.models.read
    http: GET /api/v1/models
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
    http: GET /api/v1/models/route
    input:
      require: {type: list<ModelCapability>, default: [], doc: What the model must be able to do.}
      min_context: {type: optional integer, minimum: 1, doc: The tokens of input that the model must take.}
      vendor: {type: optional string, doc: Only this vendor's models.}
      local_only: {type: boolean, default: false, doc: Only models that run on your own machines.}
      model: {type: optional string, doc: 'Only this model, by id or alias. It is still checked.'}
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
