// Writing times.

import { fixed } from "../shared/dom.js";

/**
 * Return a function that writes seconds from the start: by the clock, if `start` is known.
 * Its `offsetS` is what the clock adds, and its `isOfDay` says which kind it is.
 */
export function clockOf(start, durationS) {
  const [, hours = 0, minutes = 0, seconds = 0] = start?.match(/(\d\d):(\d\d):([\d.]+)/) ?? [];
  const offsetS = 3600 * hours + 60 * minutes + Number(seconds);
  const write = (timeS, digits = 0) => {
    const rounded = Math.floor((offsetS + timeS) * 10 ** digits + 1e-6) / 10 ** digits;
    const [hour, minute] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
    const second = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
    if (!start && durationS < 3600) return `${minute}:${second}`;
    const day = start && durationS > 86_400 ? `day ${Math.floor(hour / 24) + 1}, ` : "";
    return `${day}${start ? hour % 24 : hour}:${String(minute).padStart(2, "0")}:${second}`;
  };
  return Object.assign(write, { offsetS, isOfDay: Boolean(start) });
}

export function duration(seconds) {
  if (seconds < 60) return `${fixed(seconds, seconds < 10 && seconds > 0 ? 1 : 0)} s`;
  const whole = Math.round(seconds);
  const [large, small] = whole < 3600 ? ["min", "s"] : ["h", "min"];
  const units = whole < 3600 ? whole : Math.round(whole / 60);
  return `${Math.floor(units / 60)} ${large}${units % 60 ? ` ${units % 60} ${small}` : ""}`;
}

/** Return the index of the first of some ascending values that is at least `value`. */
export function search(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
