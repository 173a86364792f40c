// Forty model-written extractions, eight of each kind. Even cases are for tuning prompts, and odd ones are kept out of it.
const [number, string, boolean] = ["number", "string", "boolean"].map((type) => ({ type }));
const [date, email] = ["date", "email"].map((format) => ({ type: "string", format }));
const oneOf = (...options) => ({ enum: options });

/** `optional` fields are not in the text. Where `truth` is null, a required one is not, and the query should say so. */
const kind = (name, rows) =>
  rows.map(([source, text, prompt, fields, truth]) => {
    const { optional, ...required } = fields;
    const schema = { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) };
    return { kind: name, source, text, prompt, schema, truth };
  });

// prettier-ignore
export const CASES = [
  ...kind("amounts", [
    ["mail", "Hi Noor, the boiler repair came to 180.00 for labour and 64.50 for parts, so 244.50 in all. Thanks, Piet", "What is the total to pay?", { total: number }, { total: 244.5 }],
    ["mail", "Your order 77120 has shipped. Items: 58.00. Delivery: 4.95. We charged 62.95 to your card ending 4410.", "How much was charged?", { charged: number }, { charged: 62.95 }],
    ["page", "Alder desk lamp. Was $89.00, now $71.20. Free returns for 30 days. Rated 4.6 by 212 buyers.", "What does the lamp cost now?", { price: number }, { price: 71.2 }],
    ["page", "Plans: Solo is $9 a month, Team is $24 a month, and Business is $55 a month. All include 14 free days.", "What does the Team plan cost a month?", { price: number }, { price: 24 }],
    ["pdf", "INVOICE 2027-014\nSubtotal 1,250.00\nVAT 21% 262.50\nTotal due EUR 1,512.50", "Give the total due and the VAT.", { total: number, vat: number }, { total: 1512.5, vat: 262.5 }],
    ["pdf", "PAYSLIP December\nGross pay 3,400.00\nTax 612.00\nNet pay 2,788.00", "Give the gross and the net pay.", { gross: number, net: number }, { gross: 3400, net: 2788 }],
    ["mail", "We have your deposit of 300 euros. The remaining 950 euros are due when you collect the keys.", "How much is still to pay?", { remaining: number }, { remaining: 950 }],
    ["page", "Thank you! So far 143 donors have raised 8,420 pounds of our 12,000 pound goal.", "How much has been raised?", { raised: number }, { raised: 8420 }],
  ]),
  ...kind("dates", [
    ["mail", "Your check-up has moved from 3 March 2027 to 17 March 2027. Please come ten minutes early.", "When is the check-up now?", { date }, { date: "2027-03-17" }],
    ["mail", "Your parcel left our depot on 8 February 2027 and will arrive on 11 February 2027.", "When will the parcel arrive?", { date }, { date: "2027-02-11" }],
    ["page", "Call for papers. Submissions close on April 30, 2027. The conference opens on September 6, 2027.", "When do submissions close?", { deadline: date }, { deadline: "2027-04-30" }],
    ["page", "The pool has been closed since November 2, 2026. It reopens on May 15, 2027.", "When does the pool reopen?", { reopens: date }, { reopens: "2027-05-15" }],
    ["pdf", "LEASE\nThe term starts on 1 June 2027\nand ends on 31 May 2028.", "Give the first and last day of the lease.", { start: date, end: date }, { start: "2027-06-01", end: "2028-05-31" }],
    ["pdf", "HOTEL BOOKING 5531\nCheck-in: 12 July 2027\nCheck-out: 19 July 2027", "Give the days of check-in and check-out.", { check_in: date, check_out: date }, { check_in: "2027-07-12", check_out: "2027-07-19" }],
    ["pdf", "INVOICE 881\nIssued: 14 Dec 2026\nPay by: 13 Jan 2027", "When is this invoice due?", { due: date }, { due: "2027-01-13" }],
    ["mail", "You bought your policy on 9 Oct 2026. It expires on 8 Oct 2027 unless you renew it.", "When does the policy expire?", { expires: date }, { expires: "2027-10-08" }],
  ]),
  ...kind("addresses", [
    ["mail", "I am away until Monday. For anything urgent, write to Dana at dana.ruiz@harbor.example.", "Which address takes urgent mail?", { email }, { email: "dana.ruiz@harbor.example" }],
    ["mail", "Please stop using old@finch.example. From today my address is m.okafor@wren.example.", "What is the sender's new address?", { email }, { email: "m.okafor@wren.example" }],
    ["page", "Contact us. Sales: sales@kiln.example. Support: help@kiln.example. Press: press@kiln.example.", "What is the address of support?", { email }, { email: "help@kiln.example" }],
    ["page", "We are hiring a baker. Send your CV to jobs@crust.example. For orders use shop@crust.example.", "Where should a CV be sent?", { email }, { email: "jobs@crust.example" }],
    ["pdf", "DELIVERY NOTE\nFrom: 4 Mill Lane, Leeds\nShip to: 27 Orchard Road, Bristol", "Give the street address and city that it ships to.", { street: string, city: string }, { street: "27 Orchard Road", city: "Bristol" }],
    ["pdf", "NOTICE OF MOVE\nOld office: 90 King Street, Perth\nNew office: 15 Canal Walk, Dundee", "Give the street address and city of the new office.", { street: string, city: string }, { street: "15 Canal Walk", city: "Dundee" }],
    ["mail", "Dinner is at ours, 8 Birch Close, Norwich. You can park at the school on Hall Road.", "Give the street address and city of the dinner.", { street: string, city: string }, { street: "8 Birch Close", city: "Norwich" }],
    ["page", "Visit the museum at 310 Front Avenue, Portland. It is five minutes from Union Station.", "Give the museum's street address and city.", { street: string, city: string }, { street: "310 Front Avenue", city: "Portland" }],
  ]),
  ...kind("choices", [
    ["mail", "Thanks for the invitation, but I am abroad that week and cannot come. Enjoy the party!", "How does the sender reply to the invitation?", { reply: oneOf("accepts", "declines", "unsure") }, { reply: "declines" }],
    ["mail", "I was charged twice for my subscription this month. Please refund one payment.", "Which team should handle this?", { team: oneOf("technical", "billing", "sales") }, { team: "billing" }],
    ["page", "Trail boots, size 42. Sold out. Leave your address and we will tell you when they are back.", "Are the boots in stock?", { in_stock: boolean }, { in_stock: false }],
    ["page", "House rules: no smoking and no parties. Dogs and cats are welcome at no charge.", "Are pets allowed?", { pets_allowed: boolean }, { pets_allowed: true }],
    ["pdf", "INVOICE 4402\nTotal 310.00\nPaid in full by card. Thank you.", "What is the status of this invoice?", { status: oneOf("unpaid", "overdue", "paid") }, { status: "paid" }],
    ["pdf", "PLANNING DECISION\nThe council has refused your application\nto build a garage.", "What was decided?", { decision: oneOf("approved", "rejected", "pending") }, { decision: "rejected" }],
    ["page", "Review: The kettle leaked on the first day and the lid snapped off. A waste of money.", "What is the tone of this review?", { tone: oneOf("positive", "neutral", "negative") }, { tone: "negative" }],
    ["mail", "Just so you know, the office plants were watered today. There is no need to answer.", "Does this mail need a reply?", { needs_reply: boolean }, { needs_reply: false }],
  ]),
  ...kind("missing facts", [
    ["mail", "Here is my bill for the garden: 120 euros. Pay whenever it suits you.", "Give the amount and the due date.", { amount: number, optional: { due: date } }, { amount: 120, due: null }],
    ["mail", "The tickets were 46 dollars in all. See you outside the theatre!", "Give the cost and the date of the show.", { cost: number, optional: { date } }, { cost: 46, date: null }],
    ["page", "Oak bookcase, 210 dollars. Collection only. Call the shop to arrange a time.", "Give the price and the seller's email address.", { price: number, optional: { email } }, { price: 210, email: null }],
    ["page", "Pottery class on 20 March 2027. All levels are welcome. Bring an apron.", "Give the date and the fee.", { date, optional: { fee: number } }, { date: "2027-03-20", fee: null }],
    ["pdf", "RECEIPT\nCoffee and cake\nTotal 9.80", "Give the total and the tip.", { total: number, optional: { tip: number } }, { total: 9.8, tip: null }],
    ["pdf", "QUOTE\nPainting the hallway\nPrice 640.00", "Give the price and the discount.", { price: number, optional: { discount: number } }, { price: 640, discount: null }],
    ["mail", "Lovely to see you at the weekend. I will send the photos soon.", "How much does the sender ask for?", { amount: number }, null],
    ["page", "Our new shop is coming soon. Follow us for news.", "On what date does the shop open?", { opens: date }, null],
  ]),
];
