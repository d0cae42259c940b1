import type { Format } from '../format.ts';
import { stackDetail } from '../frames.ts';
import { atOutdent } from '../unread.ts';

export const rspec: Format = {
  kind: 'rspec',
  total: /^\d+ examples?, \d+ failures?/,
  time: /^Finished in [\d.]+ seconds/,
  routine: /^[.F*]+$|^Failures:$|^Failed examples:$|^Randomized with seed/,
  read(log) {
    const from = log.lines.indexOf('Failures:');
    const to = log.lines.findLastIndex((line) => line.startsWith('Failed examples:'));
    const reports = from < 0 ? [] : log.takeBlocks(/^ {2}\d+\) /, atOutdent, from, to);
    return log
      .takeLines(/^rspec '?(\S+?)(:\d+|\[[\d:]+\])'? # (.+)$/)
      .map(({ head, at }, index) => {
        const [, file, , title] = head;
        const report = reports[index];
        return {
          name: `${file} # ${title}`,
          at: report?.at ?? at,
          ...stackDetail(report?.body ?? []),
        };
      });
  },
};
