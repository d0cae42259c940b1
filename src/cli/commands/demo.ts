import { type Context, EXIT, wantsJson } from '../context.ts';
import { say } from '../terminal.ts';
import { showDiff } from './changes.ts';
import { startTask } from './start.ts';

export function addDemoCommand(context: Context): void {
  context.program
    .command('demo')
    .description('fix a real bug in a scratch copy of a small sample project')
    .option('--live', 'use your own model instead of a recorded conversation')
    .action(({ live }: { live?: boolean }) => runDemo(context, live));
}

async function runDemo(context: Context, live = false): Promise<void> {
  const { copySample, goal, howToInvoke, playRecording } = await import('../../demo/demo.ts');
  const json = wantsJson(context);
  const tell = (text: string) => say(text, 'plain', json ? process.stderr : process.stdout);

  const directory = copySample();
  const player = live ? undefined : await playRecording();
  const source = live
    ? 'It uses your own model.'
    : "The model's replies are played from a recorded conversation (--live uses your own model).";
  tell(`A demo, on a scratch copy of a sample project in ${directory}\n${source}`);
  tell(`The tools, the sandbox and the tests are real.\n\n$ agency run "${goal}"\n`);

  const taskId = await startTask(context, { goal, directory, ...player?.request }).finally(() =>
    player?.close(),
  );
  if (process.exitCode === EXIT.detached || process.exitCode === EXIT.waiting) {
    if (!player) return;
    await context.client.call('task.cancel', { task_id: taskId });
    return tell('\nThe recording plays only while this command runs, so the task was cancelled.');
  }
  if (!json) {
    tell('');
    await showDiff(context, taskId);
  }
  tell('\nThe server stays up for the next task. `agency server stop` stops it.');
  tell(
    ['', 'Now try it on your own repository:', ...howToInvoke().map((line) => `  ${line}`)].join(
      '\n',
    ),
  );
}
