/** Works out `derive` once for each list. The default store gives the same list for as long as nothing in it changes. */
export function oncePerList<List extends object, Derived>(derive: (list: List) => Derived): (list: List) => Derived {
  const known = new WeakMap<List, Derived>();
  return (list) => {
    if (!known.has(list)) known.set(list, derive(list));
    return known.get(list) as Derived;
  };
}
