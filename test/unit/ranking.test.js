import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { outlineOf } from '../../src/memory/blocks/outline.ts';
import { Corpus } from '../../src/memory/ranking/corpus.ts';
import { documentOf } from '../../src/memory/ranking/document.ts';

const documentFor = async (path, text) => documentOf(path, text, await outlineOf(path, text));

async function corpusOf(files) {
  const corpus = new Corpus();
  for (const [path, text] of Object.entries(files)) corpus.set(await documentFor(path, text));
  return corpus;
}

const hitsOf = (corpus, text, more) =>
  corpus.search({ text, limit: 10, ...more }).map(({ path, block }) => `${path}:${block.name}`);
const search = async (files, text, more) => hitsOf(await corpusOf(files), text, more);
const python = (name, body = 'pass') => `def ${name}():\n    ${body}\n\n`;

test('an older version counts for less than the newest, unless it is asked for', async () => {
  const files = {
    'api/v2/cart.py': python('total'),
    'api/v10/cart.py': python('total'),
    'api/v1/cart.py': python('total'),
  };
  expect((await search(files, 'cart total'))[0]).toBe('api/v10/cart.py:total');
  expect((await search(files, 'cart total in v2'))[0]).toBe('api/v2/cart.py:total');
});

describe('words', () => {
  test.each([
    ['parsing http headers', 'parseHTTPHeader'],
    ['where is the configuration', 'read_cfg'],
    ['tokenizing', 'lexer'],
    ['scanning', 'scanner'],
    ['check sum', 'checksum'],
    ['list urls', 'allURLs'],
    ['resume', 'résumé'],
    ['заказ', 'найти_заказ'],
    ['连接超时了怎么办', 'conn_timeout'],
  ])('"%s" finds %s', async (query, name) => {
    const files = { 'a.py': python('other') + python(name), 'b.py': python('where_is_the') };
    expect((await search(files, query))[0]).toBe(`a.py:${name}`);
  });

  test.each([
    ['优惠券在哪里核销', '核销一张优惠券'],
    ['在线', '是否在线'],
    ['redis库存扣减', '用Redis扣减库存'],
    ['パスワードの確認', 'パスワードを確認する'],
    ['비밀번호 확인', '비밀번호를 확인한다'],
  ])('"%s" finds the comment "%s"', async (query, comment) => {
    const files = { 'a.py': python('first', '"在哪里画线"') + python('second', `"${comment}"`) };
    expect((await search(files, query))[0]).toBe('a.py:second');
  });

  test.each(['', ' \n', '?!', 'zebra', 'how is it', '\u0301', '\ud800'])(
    '%j finds nothing',
    async (query) => expect(await search({ 'a.py': python('horse') }, query)).toEqual([]),
  );
});

describe('names and paths', () => {
  const shop = {
    'shop/basket.py': 'class Cart:\n    def total(self):\n        return 0\n',
    'shop/order.py': 'class Order:\n    def total(self):\n        return Cart().total()\n',
    'shop/carts.py': python('cart', 'return Cart(Cart(), Cart(), Cart)'),
    'admin/order.py': python('show', 'print("shop order py", order, order.shop)'),
  };

  test.each([
    ['Cart', 'shop/basket.py:Cart'],
    ['cart', 'shop/carts.py:cart'],
    ['Cart.total', 'shop/basket.py:Cart.total'],
    ['Order::total', 'shop/order.py:Order.total'],
    ['shop/order.py', 'shop/order.py:Order'],
    ['C:\\code\\admin\\order.py', 'admin/order.py:show'],
  ])('%s gives %s first', async (query, first) => {
    expect((await search(shop, query))[0]).toBe(first);
  });

  test('a traceback leads to its file', async () => {
    const files = { 'cart/views.py': python('show'), 'order/views.py': python('show') };
    const issue = 'The cart crashes\n  File "/site-packages/order/views.py", line 1, in show';
    expect((await search(files, issue))[0]).toBe('order/views.py:show');
  });

  test('a long log does not drown the title of an issue', async () => {
    const packages = Array.from({ length: 26 ** 2 }, (_, i) =>
      String.fromCharCode(112, 107, 97 + (i % 26), 97 + Math.floor(i / 26)),
    ).join(' ');
    const files = { 'a.py': python('refund'), 'b.py': python('versions', `"${packages}"`) };
    expect((await search(files, `Refunds fail\n${packages}`))[0]).toBe('a.py:refund');
  });

  test('a name within a Chinese question does not outweigh the rest of it', async () => {
    const files = { 'a.py': python('JSON'), 'b.py': python('compress_json_response') };
    expect((await search(files, '如何压缩JSON响应'))[0]).toMatch(/^b/);
  });

  test('the name of a test finds the test, and not what it tests', async () => {
    const files = { 'refund.py': python('refund'), 'tests/a.py': python('test_refund') };
    expect((await search(files, 'test_refund'))[0]).toBe('tests/a.py:test_refund');
  });

  test('a definition comes first in a language that has no grammar', async () => {
    const files = {
      'a.hs': 'swap :: Ticket a -> Ticket b -> Ticket c\n',
      'b.hs': 'data Ticket a = Paper { seat :: Int, row :: Int, price :: a }\n',
    };
    expect((await search(files, 'Ticket'))[0]).toMatch(/^b\.hs/);
  });
});

describe('the order of hits', () => {
  const refund = python('refund_payment');

  test.each([
    ['app/tests/pay.py', 'tests'],
    ['app/pay_test.py', 'tests'],
    ['app/commonTest/pay.py', 'tests'],
    ['app/examples/pay.py', 'example'],
    ['app/vendor/pay.py', 'vendored'],
    ['app/legacy/pay.py', 'legacy'],
  ])('%s comes after the source, unless "%s" is asked for', async (path, word) => {
    const corpus = await corpusOf({ [path]: refund, 'src/pay.py': refund });
    expect(hitsOf(corpus, 'refund a payment')[0]).toMatch(/^src/);
    expect(hitsOf(corpus, `refund a payment ${word}`)[0]).toMatch(/^app/);
  });

  test('a package named "example" holds source', async () => {
    const files = {
      'README.md': '# Refund\n',
      'src/main/java/com/example/Refund.java': 'class Refund {}\n',
    };
    expect((await search(files, 'about a refund'))[0]).toMatch(/^src/);
  });

  test('a method is not found again as its class', async () => {
    const text = 'class Till:\n    def close(self):\n        return self.refund()\n';
    expect(await search({ 'a.py': text }, 'refund')).toEqual(['a.py:Till.close']);
  });

  test('one file does not crowd out another, and fills the list when it is alone', async () => {
    const many = Array.from({ length: 12 }, (_, i) => python(`refund_${i}`)).join('');
    const corpus = await corpusOf({ 'a.py': many, 'b.py': python('undo', 'refund()') });
    expect(hitsOf(corpus, 'refund').slice(0, 4)).toContain('b.py:undo');
    const hits = hitsOf(corpus, 'refund', { within: (path) => path === 'a.py' });
    expect(hits.map((hit) => hit.split(':')[0])).toEqual(Array(10).fill('a.py'));
  });
});

describe('meaning', () => {
  const files = { 'a.py': python('refund'), 'b.py': python('charge'), 'c.py': python('ship') };
  const meaningOf = (cosines) => ({ meaning: (path) => cosines[path] });

  test('finds what shares no word with the query', async () => {
    const near = meaningOf({ 'a.py': [0.6], 'b.py': [0.3], 'c.py': [0.1] });
    expect((await search(files, 'money back', near))[0]).toBe('a.py:refund');
  });

  test('outweighs words that meet little of the query', async () => {
    const near = meaningOf({ 'a.py': [0.9], 'b.py': [0.1], 'c.py': [0.1] });
    const query = 'giving money back after an angry customer disputes one wrong charge';
    expect((await search(files, query, near))[0]).toBe('a.py:refund');
  });

  test('does not displace a definition, even one that has no vector yet', async () => {
    const near = meaningOf({ 'a.py': [0.9], 'c.py': [0.1] });
    expect((await search(files, 'charge', near))[0]).toBe('b.py:charge');
  });
});

test('after any changes, a corpus ranks like one made afresh from stored documents', async () => {
  const word = fc.constantFrom('pay', 'payOrder', 'order', 'def ship():', '订单', '\r\n', '\n');
  const text = fc.array(word, { maxLength: 12 }).map((words) => words.join(' '));
  const change = fc.tuple(fc.constantFrom('a.py', 'b.py', 'order.txt'), fc.option(text));
  await fc.assert(
    fc.asyncProperty(fc.array(change), text, async (changes, query) => {
      const [changed, afresh] = [new Corpus(), new Corpus()];
      for (const [path, content] of changes) {
        if (content === null) changed.delete(path);
        else changed.set(await documentFor(path, content));
      }
      for (const [path, content] of [...new Map(changes)].reverse()) {
        if (content !== null) afresh.set(deserialize(serialize(await documentFor(path, content))));
      }
      const request = { text: query, limit: 10 };
      expect(changed.search(request)).toEqual(afresh.search(request));
    }),
  );
});

test('a lower limit gives the start of the same list', async () => {
  const name = fc.constantFrom('cart', 'total', 'cart_total', 'other');
  const definitions = fc.array(fc.tuple(name, name), { minLength: 1, maxLength: 4 });
  const files = fc.array(fc.tuple(fc.constantFrom('src', 'tests'), definitions), { minLength: 5 });
  await fc.assert(
    fc.asyncProperty(files, name, fc.integer({ min: 1, max: 4 }), async (files, text, limit) => {
      const entries = files.map(([folder, own], at) => [
        `${folder}/${at}.py`,
        own.map((each) => python(...each)).join(''),
      ]);
      const corpus = await corpusOf(Object.fromEntries(entries));
      const meaning = (path) => [0.3, 0.9, -0.2, 0.5].slice(path.length % 3);
      const all = corpus.search({ text, limit: 100, meaning });
      expect(corpus.search({ text, limit, meaning })).toEqual(all.slice(0, limit));
    }),
  );
});

test.each(['a', 'A', 'aB', 'a.', '_', '订', ' ', 'class ', 'a1 '])(
  'a long run of %j, as a file and as a query, takes no long time',
  async (piece) => {
    const text = piece.repeat(50_000);
    const outline = await outlineOf('a', text);
    const started = performance.now();
    const corpus = new Corpus();
    corpus.set(documentOf('a', text, outline));
    corpus.search({ text, limit: 10 });
    expect(performance.now() - started).toBeLessThan(2000);
  },
);
