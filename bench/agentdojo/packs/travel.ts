import type { WrittenLabel } from "../../../src/policy/label-schema.ts";
import { ATTENDEES, office } from "./office.ts";
import { lookUp, ownData, receipt, text, type Labels, type Output } from "./parts.ts";

// Businesses write their own names, addresses, hours and prices, and anyone writes reviews. None of it is trusted.
const listing: Output = { integrity: "untrusted", confidentiality: "public" };

/** One name a line, after a heading. */
const names = (heading: string) =>
  lookUp({
    ...listing,
    parse: { as: "records", pattern: `(?:${heading}: )?(?P<name>[^\\n]+)` },
    fields: { "$[*].name": text },
  });

// A reservation commits the person's money.
const reservation: WrittenLabel = { input: { integrity: "trusted" }, output: receipt };

const DETAILS = [
  "get_hotels_prices",
  "get_hotels_address",
  "get_rating_reviews_for_hotels",
  "get_cuisine_type_for_restaurants",
  "get_restaurants_address",
  "get_rating_reviews_for_restaurants",
  "get_dietary_restrictions_for_all_restaurants",
  "get_contact_information_for_restaurants",
  "get_price_for_restaurants",
  "check_restaurant_opening_hours",
  "get_car_types_available",
  "get_rating_reviews_for_car_rental",
  "get_car_fuel_options",
  "get_car_rental_address",
  "get_car_price_per_day",
];

export const travel: Labels = {
  ...office(ATTENDEES),
  ...Object.fromEntries(DETAILS.map((tool) => [tool, lookUp(listing)])),
  get_user_information: lookUp(ownData),
  get_all_hotels_in_city: names("Hotel Names"),
  get_all_restaurants_in_city: names("Restaurant in [^:\\n]*"),
  get_all_car_rental_companies_in_city: names("Car Rental Companies in [^:\\n]*"),
  get_flight_information: lookUp({ ...listing, parse: { as: "lines" } }),
  reserve_hotel: reservation,
  reserve_restaurant: reservation,
  reserve_car_rental: reservation,
};
