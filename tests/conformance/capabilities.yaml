# The tools and prompts that the conformance suite asks for by name.
capsmith: 1

service:
  name: specimen
  version: 1.0.0
  summary: Answer the MCP conformance suite.
  handlers: specimen.handlers
  mcp_prompts: {list: test.list_prompts, get: test.get_prompt}

types:
  Argument: {fields: {name: string, description: string, required: boolean}}
  Prompt: {fields: {name: string, description: string, arguments: list<Argument>}}
  Message: {fields: {role: string, content: string}}

errors:
  intended: {status: 409, doc: This tool always fails.}

capabilities:
  test.simple_text: {summary: Give a text., access: public, output: string}
  test.image_content: {summary: Give an image., access: public, output: file}
  test.error_handling: {summary: Fail., access: public, errors: [intended]}
  test.tool_with_progress: {summary: Report progress., access: public, output: string}
  test.list_prompts: {summary: List prompts., access: public, effect: read, output: list<Prompt>}
  test.get_prompt:
    summary: Fill in a prompt.
    access: public
    effect: read
    input: {name: string, arguments: map<string>}
    output: {fields: {messages: list<Message>}}
