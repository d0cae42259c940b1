import { BUILT_IN } from '../../src/server/definitions.ts';
import { done } from './scripted-model.js';

export const says = (value) => ({ text: JSON.stringify(value) });
export const plans = (...steps) => says({ steps });
export const approves = says({ verdict: 'approve', findings: [] });
export const objects = (file, message) =>
  says({ verdict: 'request_changes', findings: [{ file, line: 1, message }] });

/** Steps that each write a file of their own, named as their goal is. */
export const separateSteps = (count) =>
  Array.from({ length: count }, (_, i) => ({
    id: `s${i + 1}`,
    goal: `f${i + 1}`,
    files: [`f${i + 1}`],
  }));

/** A built-in agent's id, or else its instructions. */
export function agentOf({ history: [system] }) {
  const { ids, get } = BUILT_IN.agents;
  return ids.find((id) => get(id).instructions === system.text) ?? system.text;
}

/** All that an agent has been told, other than by tools. */
export function promptsOf({ history }) {
  return history.flatMap(({ role, text }) => (role === 'user' ? text : []));
}

/** The goal of the plan's step that a coder was given. */
export function stepOf(request) {
  return /<step>\n(.*)/.exec(promptsOf(request)[0])?.[1];
}

export const turnOf = ({ history }) => history.filter(({ role }) => role === 'assistant').length;

/**
 * One script for several agents. An agent's part is a reply, a list with one for each turn of a
 * conversation, or a function of the request that gives either. So it needs no memory.
 */
export function team(parts) {
  const replyOf = async (part, request) => {
    if (typeof part === 'function') return replyOf(await part(request), request);
    return Array.isArray(part) ? replyOf(part[turnOf(request)] ?? done, request) : part;
  };
  return (request) => replyOf({ reviewer: approves, ...parts }[agentOf(request)] ?? done, request);
}

export const requestsOf = (model, agent) =>
  model.requests.filter((request) => agentOf(request) === agent);

/** The steps that a task went through, each with its outcome. */
export const pathOf = (task) =>
  task.eventsOf('step.finished').map(({ step, outcome }) => `${step} ${outcome}`);

/** A promise, and the way to keep it. */
export function signal() {
  let send;
  const sent = new Promise((resolve) => {
    send = resolve;
  });
  return Object.assign(sent, { send });
}

/** The files of a project with the pipeline `own`. */
export const defining = (steps, more) => ({
  '.agency/pipelines/own.yaml': JSON.stringify({ id: 'own', summary: 'Our own.', steps }),
  ...more,
});
