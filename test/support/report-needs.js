import { missing } from './needs.js';

export default function reportNeeds() {
  const lacking = missing();
  if (lacking.length === 0) return undefined;
  const news = `This machine lacks: ${lacking.join(', ')}.`;
  if (process.env.TESTS_MAY_NOT_SKIP) throw new Error(news);
  const warn = () => console.warn(`\n!!! ${news} THE TESTS THAT NEED THEM ARE SKIPPED. !!!\n`);
  warn();
  return warn;
}
