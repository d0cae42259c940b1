// Preloaded into a server, it sends kill -9 right after the commit that stores a chosen event.
// KILL_AT names a file that holds how many events the store must have by then.
const { readFileSync } = require('node:fs');

const Database = process.getBuiltinModule('node:sqlite')?.DatabaseSync ?? require('libsql');
const { prepare } = Database.prototype;

Database.prototype.prepare = function (sql) {
  const statement = prepare.call(this, sql);
  if (sql !== 'commit') return statement;
  const run = statement.run.bind(statement);
  statement.run = (...parameters) => {
    const result = run(...parameters);
    const limit = Number(readFileSync(process.env.KILL_AT, 'utf8'));
    const stored = () => prepare.call(this, 'select count(*) as count from events').get().count;
    if (limit > 0 && stored() >= limit) process.kill(process.pid, 'SIGKILL');
    return result;
  };
  return statement;
};
