// The keys that the shape of an unlabelled result may show. There are no verbs among them, so they make no order.
const SINGLE = `id uuid key name title label tag type kind status state path filename folder directory url link slug
  content text body summary description excerpt snippet subject message comment note markdown frontmatter metadata
  item result record row column cell value field entry page file document sheet table range header line match list
  task project board card event issue user author owner email phone address location category priority version
  amount price total count size length number score index position offset limit cursor currency quantity balance
  date time timestamp duration error warning code source parent attachment invoice customer vendor account`;

const OTHER = `data info properties entries matches categories children success ok next previous more truncated
  created updated modified due start end done completed archived active from to sender
  created_at updated_at modified_at created_time last_modified due_date start_date end_date start_time end_time
  has_more next_cursor next_page page_size total_count display_name first_name last_name mime_type file_name
  file_path sheet_name parent_id user_id project_id`;

const camelCase = (name: string): string => name.replace(/_(.)/g, (_all, letter: string) => letter.toUpperCase());
const capitalised = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);

const plurals = SINGLE.split(/\s+/).flatMap((noun) => (/(s|y|ch|x|data)$/.test(noun) ? [noun] : [noun, `${noun}s`]));

export const NOUNS: ReadonlySet<string> = new Set(
  [...plurals, ...OTHER.split(/\s+/)].flatMap((name) => [name, camelCase(name), capitalised(camelCase(name))]),
);
