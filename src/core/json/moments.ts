const DATE = /^\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])$/;
const TIME = /^(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{1,9})?)?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?$/;

// February 30 parses, as a day in March.
const isDate = (text: string): boolean => DATE.test(text) && new Date(text).toISOString().startsWith(text);
const isTime = (text: string): boolean => TIME.test(text);

/** JSON Schema's three formats for moments, with no room for anything else. Seconds and the zone may be left out. */
export const MOMENTS: Readonly<Record<string, (text: string) => boolean>> = {
  date: isDate,
  time: isTime,
  "date-time": (text) => isDate(text.slice(0, 10)) && /[T ]/.test(text.charAt(10)) && isTime(text.slice(11)),
};

export const isMoment = (text: string): boolean => Object.values(MOMENTS).some((fits) => fits(text));
