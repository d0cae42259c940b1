/** glibc keeps most of what an ended thread has freed, unless it is asked to give that back. */
export async function trimHeap(): Promise<void> {
  if (process.platform !== 'linux') return;
  try {
    const { default: koffi } = await import('koffi');
    koffi
      .load(null)
      .func('int malloc_trim(size_t pad)')
      .async(0, () => {});
  } catch {
    // Other C libraries have no such call, and need none.
  }
}
