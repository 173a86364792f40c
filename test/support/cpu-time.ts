/** The milliseconds of processor time that some work takes. Unlike the clock's time, a busy machine does not stretch it. */
export function cpuMs(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}
