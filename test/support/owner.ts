import { makeOwner } from "../../src/store/person.ts";

const powers = new WeakMap();

/** A person whose powers the test can ask for, since it plays that person too. */
export function makePerson(backend, id, handleDays) {
  const owner = makeOwner(backend, id, handleDays);
  powers.set(owner.person, owner.powers);
  return owner.person;
}

export const powersOf = (person) => powers.get(person);
