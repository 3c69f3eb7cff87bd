// A config for each importer, as a function of its size.
import { times } from "./programs.mjs";

const lines = (n, part) => times(n, part).join("\n");
const files = (named) => ({ files: named });

export const configs = {
  "lambdagent steps": (n) =>
    files({
      "chain.yaml": `type: chain
model: { name: gpt-4o-mini }
chain:
  steps:
${lines(n, (i) => `    - name: step${i}\n      prompt: Do part ${i} of the work.`)}`,
    }),

  "CrewAI tasks": (n) =>
    files({
      "agents.yaml": lines(
        n,
        (i) => `writer${i}:\n  role: Writer\n  goal: Write well\n  backstory: You write.\n  llm: m`,
      ),
      "tasks.yaml": lines(
        n,
        (i) => `task${i}:
  description: Write part ${i}.
  expected_output: A part
  agent: writer${i}
  context: [${i > 0 ? `task${i - 1}` : ""}]`,
      ),
    }),

  "Dify nodes": (n) =>
    files({
      "app.yml": `app: { mode: workflow }
workflow:
  graph:
    nodes:
      - { id: n0, data: { type: start, variables: [{ variable: text, type: paragraph }] } }
${lines(
  n,
  (i) => `      - id: n${i + 1}
        data:
          type: llm
          title: Step
          model: { name: m }
          prompt_template: [{ role: user, text: "Improve {{#n${i}.text#}}" }]`,
)}
      - { id: n${n + 1}, data: { type: end, outputs: [{ variable: out, value_selector: [n${n}, text] }] } }
    edges:
${lines(n + 1, (i) => `      - { source: n${i}, target: n${i + 1} }`)}`,
    }),

  "ADK files": (n) =>
    files({
      "root_agent.yaml": `name: root
agent_class: SequentialAgent
sub_agents:
${lines(n, (i) => `  - config_path: a${i}.yaml`)}`,
      ...Object.fromEntries(
        times(n, (i) => [`a${i}.yaml`, `name: a${i}\nmodel: m\ninstruction: Do part ${i}.`]),
      ),
    }),

  "AutoGen participants": (n) =>
    files({
      "team.json": JSON.stringify(
        {
          provider: "autogen_agentchat.teams.RoundRobinGroupChat",
          config: {
            max_turns: 20,
            participants: times(n, (i) => ({
              provider: "autogen_agentchat.agents.AssistantAgent",
              config: {
                name: `a${i}`,
                system_message: "Help.",
                model_client: { config: { model: "m" } },
              },
            })),
          },
        },
        undefined,
        2,
      ),
    }),

  "LangChain examples": (n) =>
    files({
      "chain.yaml": `_type: llm_chain
llm: { _type: openai, model_name: m }
prompt:
  _type: few_shot
  example_prompt: { template: "{word}: {opposite}" }
  suffix: "{word}:"
  examples:
${lines(n, (i) => `    - { word: w${i}, opposite: o${i} }`)}`,
    }),
};
