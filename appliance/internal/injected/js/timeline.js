// A replay takes no page time to compute, so timers that a busy page set far apart come due together, or
// before answers that they followed. On a card's timeline each timer counts from when the capture set it.

/**
 * A shorter timer belongs to the task that set it: it may have run between a key's way down and up.
 * @param {number} delayMS
 */
function isOnTimeline(delayMS) { return delayMS > 4; }

/**
 * Notes when a captured page sets its timers.
 * @param {Kit} kit
 * @param {Tracks} tracks
 */
function noteTimers({ scope }, tracks) {
  const { now } = Date;
  // A loop that runs for hours must not use up the room for the capture's other readings.
  const most = 5000;
  before(scope, 'setTimeout', (_handler, delay) => {
    const track = isOnTimeline(delay | 0) && tracks.find('timer');
    if (track && (track.used = (track.used ?? 0) + 1) <= most) tracks.note?.(track, 'timer', now());
  });
}

/**
 * Returns a function that tells how much later the capture set the timer that is being set now.
 * @param {Tracks} tracks
 * @param {Dial} date
 * @returns {(delayMS: number) => number}
 */
function followTimers(tracks, date) {
  // A replay may fall behind by the ticks that its answers take. Older timers are those that it has not set.
  const mostBehindMS = 500;
  return (delayMS) => {
    const track = isOnTimeline(delayMS) && tracks.find('timer');
    if (!track) return 0;
    const nowMS = date.pageMS();
    const earliest = Math.max(date.lastInput, nowMS - mostBehindMS);
    const { readings = [], used = 0 } = track;
    const at = readings.findIndex(({ ms }, i) => i >= used && ms >= earliest);
    if (at < 0 || readings[at].ms > date.nextInput) return 0;
    track.used = at + 1;
    return Math.max(0, readings[at].ms - nowMS);
  };
}
