# Model-written text of the kinds that the open text lacks. pipelines/recipe/phrases.py reads it.
#
# {rule} takes one of that rule's lines, {1-31} a number, {01-31} one with a leading zero and {word}
# some letters. {LABEL} takes a name with that label, {FIRST} a given name, and {LABEL:text} marks text.

# How often each kind of passage is made. All but `list` and `table` are rules.
kinds: {post: 14, report: 5, headline: 4, details: 4, ticket: 2, email: 2, list: 1.5, table: 0.7}
# Headlines leave these in lower case.
small_words: [a, an, the, of, in, "on", to, for, and, at, by, as]
columns: {PERSON: Name, ORG: Company, GPE: Location, DATE: Date, MONEY: Amount, PRODUCT: Item}
# The label of each list below that is not named after one.
labels: {TEAM: ORG, COMPANY: ORG}

names:
  PRODUCT: ["iPhone", "iPhone 15", "iPad", "MacBook Pro", "Galaxy S23", "Pixel 8", "PlayStation 5", "PS4", "Xbox",
    "Kindle", "Windows 11", "Android", "iOS", "Chrome", "Firefox", "Photoshop", "Excel", "Model 3", "Corolla",
    "Civic", "Mustang", "Prius", "Camry", "F-150", "A320", "737 MAX", "AirPods", "ThinkPad", "Surface Pro", "Roomba",
    "Fitbit", "Walkman", "Game Boy", "Wii", "RTX 4090", "Ryzen 7", "Tylenol", "Ozempic", "Diet Coke", "Big Mac",
    "Nutella", "Air Max", "Falcon 9", "Outlook", "Ubuntu"]
  TEAM: ["Arsenal", "Chelsea", "Real Madrid", "Manchester United", "Bayern Munich", "Juventus", "Ajax", "Celtic",
    "Boca Juniors", "Flamengo", "Al Ahly", "Kaizer Chiefs", "Tottenham", "Inter Milan", "Benfica", "Galatasaray",
    "Lakers", "Celtics", "Knicks", "Yankees", "Dodgers", "Patriots", "Packers", "Bruins", "Mumbai Indians",
    "Crusaders", "Aston Villa", "PSG", "Borussia Dortmund", "River Plate"]
  COMPANY: ["Apple", "Microsoft", "Amazon", "Tesla", "Nvidia", "Intel", "Oracle", "Cisco", "Adobe", "Netflix", "Uber",
    "Airbnb", "Spotify", "Boeing", "Airbus", "Siemens", "Bosch", "Volkswagen", "Renault", "Peugeot", "Ferrari",
    "Ford", "Honda", "Nissan", "Hyundai", "Kia", "Samsung", "Sony", "Panasonic", "Hitachi", "Toshiba", "Huawei",
    "Xiaomi", "Alibaba", "Tencent", "Infosys", "Wipro", "Tata Steel", "Reliance", "Adani", "Shell", "BP", "Chevron",
    "Exxon", "Equinor", "Petrobras", "Aramco", "Glencore", "Rio Tinto", "Vale", "Barclays", "Lloyds", "Santander",
    "Citi", "Goldman Sachs", "Morgan Stanley", "Wells Fargo", "Jefferies", "Nomura", "Schwab", "BlackRock", "Allianz",
    "Aviva", "Prudential", "Visa", "Mastercard", "Stripe", "Klarna", "Revolut", "Pfizer", "Merck", "Roche",
    "Novartis", "Sanofi", "Bayer", "Moderna", "Eli Lilly", "Abbott", "Unilever", "Danone", "Heineken", "Carlsberg",
    "Diageo", "Kellogg", "Hershey", "Kraft Heinz", "Tyson", "Cargill", "Walmart", "Target", "Costco", "Kroger",
    "Tesco", "Aldi", "Lidl", "Carrefour", "Ikea", "Zara", "Adidas", "Nike", "Puma", "Burberry", "Prada", "Macy's",
    "Kohl's", "Wendy's", "McDonald's", "Lowe's", "Sainsbury's", "Domino's", "Sotheby's", "Christie's", "Levi's",
    "Disney", "Comcast", "Verizon", "Orange", "Telstra", "Ericsson", "Nokia", "Philips", "Dell", "Lenovo", "Qantas",
    "Lufthansa", "Ryanair", "Delta", "Emirates", "FedEx", "Hapag-Lloyd", "Hertz", "Avis", "Marriott", "Hilton",
    "Caterpillar", "Deere", "Honeywell", "Dow", "DuPont", "Michelin", "Pirelli", "Rolls-Royce", "Thales", "Alstom",
    "Vestas", "Enel", "Iberdrola", "Deloitte", "Accenture", "Gartner", "Nielsen", "Experian", "Equifax", "S&P",
    "Morningstar", "Lazard", "Zoom", "Slack", "Shopify", "Salesforce", "Qualcomm", "Broadcom", "Micron", "Foxconn",
    "Mattel", "Hasbro", "Lego", "Pearson", "Bertelsmann", "Woolworths", "Safaricom", "Eskom", "Sasol", "Embraer",
    "Cemex", "Bombardier", "Volvo", "Scania", "Stellantis", "Rivian", "Peloton", "Etsy", "Chipotle", "Starbucks",
    "Cigna", "Humana", "Walgreens"]

# `money` follows spaCy's pipelines, which leave the sign out of a bare amount: $[40], but [$40 million].
rules:
  report: ["{business} {business}", "{business} {business}", "{sport} {sport}"]
  business:
    - "{ORG} reported revenue of {money} for {DATE:the quarter}, up {PERCENT} from {DATE:a year earlier}."
    - "Shares of {ORG} fell {PERCENT} after it cut its profit forecast to {money}."
    - "{ORG} agreed to buy {ORG} for {money} in cash and stock."
    - "The deal values the {GPE}-based start-up at about {money}, people close to the talks said."
    - "{PERSON}, the chief executive of {ORG}, was paid {money} in {DATE}."
    - "The government of {GPE} has set aside {money} for roads and schools."
    - "{ORG} raised {money} from investors led by {ORG}."
    - "The regulator fined {ORG} {money} for misleading its customers."
    - "Exports to {GPE} rose to {money} from {money}, the statistics office said."
    - "The project will cost {money} and is funded by {ORG}."
    - "He is accused of diverting {money} from a pension fund in {GPE}."
    - "The bank approved a {money} loan to {GPE} on {DATE:Tuesday}."
    - "Tickets start at {money}, and members pay {money}."
    - "The minimum wage will go from {money} to {money} in {DATE}."
    - "\"Demand is still weak,\" said {PERSON}, an analyst at {ORG} in {GPE}."
    - "{ORG} named {PERSON} as chief financial officer, replacing {PERSON}."
    - "Inflation in {GPE} eased to {PERCENT} in {DATE:March}."
    - "{ORG} unveiled the {PRODUCT}, which will sell for {money}."
    - "Sales of the {PRODUCT} have overtaken those of the {PRODUCT}."
    - "{ORG} is recalling the {PRODUCT} because of a faulty battery."
    - "The new {PRODUCT} is lighter than its rivals and costs {money}."
    - "The update brings the feature to {PRODUCT} and {PRODUCT} users."
    - "The company owes {money} to suppliers and has debts of more than it can repay."
    - "Its net loss widened to {money}, while operating costs were flat."
    - "Please transfer {money} to {ORG} by {DATE:Friday}."
    - "Invoice total: {money}"
    - "{COMPANY} {did} in {GPE}."
    - "{COMPANY} {did} on {date}."
    - "{COMPANY} {did}, and {COMPANY} may follow."
    - "{COMPANY} said that it {did}."
    - "{COMPANY} {did}."
  did: ["closed a plant", "built a warehouse", "hired more staff", "launched a service", "won a contract",
    "lifted its forecast", "sold its stake", "recalled a product", "signed a lease", "settled a lawsuit",
    "reported a loss", "bought a rival"]
  sport:
    - "{PERSON} scored twice as {TEAM} beat {TEAM} on {DATE:Saturday}."
    - "{TEAM} have signed {PERSON} from {TEAM} for {money}."
    - "{PERSON} was sent off after a late tackle on {PERSON}."
    - "{TEAM} coach {PERSON} said that his side deserved the win."
    - "{PERSON} of {GPE} beat {PERSON} in straight sets to reach the final."
    - "{GPE} will face {GPE} in the semi-final of {EVENT}."
    - "{PERSON} will miss the match against {TEAM} with a knee injury."
    - "{TEAM} stay top of the table after a goalless draw at {TEAM}."
    - "The {NORP} striker joined {TEAM} on loan in {DATE}."
    - "{PERSON} took the wicket of {PERSON} just before lunch."
    - "{PERSON} led {TEAM} with {CARDINAL:28} points and {CARDINAL:nine} rebounds."
    - "{TEAM} vs {TEAM}: live scores and team news"
  chat:
    - "has anyone here actually been to {GPE}? is it worth it"
    - "omg {FIRST} you look amazing"
    - "lol {FIRST} is so annoying sometimes"
    - "i miss {GPE} so much"
    - "just landed in {GPE} and it is freezing"
    - "{FIRST} and {FIRST} are the best, change my mind"
    - "why does {PERSON} always do this"
    - "can't believe {PERSON} said that smh"
    - "happy birthday {FIRST}!! have a good one"
    - "thanks {FIRST}, that really helped"
    - "hey {FIRST} are you coming {TIME:tonight}?"
    - "tell {FIRST} i said hi"
    - "my friend {FIRST} moved to {GPE} and loves it"
    - "I'm from {GPE} and nobody here talks like that"
    - "greetings from {GPE}"
    - "anyone else watching from {GPE}?"
    - "love you {FIRST}"
    - "{FIRST} you need to see this"
    - "{FIRST} please do more videos like this"
    - "poor {FIRST}, she didn't deserve that"
    - "who's here because of {PERSON}"
    - "he looks like {PERSON} haha"
    - "{PERSON} is a legend tbh"
    - "RIP {PERSON}, gone too soon"
    - "idk man, {PERSON} seems fine to me"
    - "I'd vote for {PERSON} over {PERSON} any day"
    - "wait, is {FIRST} still dating {FIRST}?"
    - "{FIRST}'s face at the end had me crying"
    - "go follow {FIRST}, she is so talented"
    - "my name is {FIRST} too lol"
    - "ok but where is {FIRST}"
    - "me and {FIRST} are heading to {GPE} {DATE:next week}"
    - "rent in {GPE} is insane, I pay {money} for a room"
    - "drove from {GPE} to {GPE} and the traffic was awful"
    - "it's like that in {GPE} too, not just {GPE}"
    - "we don't have that here in {GPE} :("
    - "best pizza in {GPE}? go"
    - "we went hiking near {LOC} and got lost"
    - "meet me outside {FAC} at {TIME:7pm}"
    - "stuck at {FAC} again ugh"
    - "come to {GPE} pleeease"
    - "just finished {WORK_OF_ART} and wow"
    - "is {WORK_OF_ART} any good or should I skip it"
    - "been listening to {WORK_OF_ART} on repeat"
    - "honestly {WORK_OF_ART} was better than {WORK_OF_ART}"
    - "you should read {WORK_OF_ART} by {PERSON}"
    - "we watched {WORK_OF_ART} with the kids"
    - "{PERSON} was so good in {WORK_OF_ART}"
    - "my {PRODUCT} died again, never buying from {ORG}"
    - "should I get the {PRODUCT} or the {PRODUCT}?"
    - "got a used {PRODUCT} for {money}, good deal?"
    - "does this work on {PRODUCT}"
    - "{ORG} customer service is a joke"
    - "I worked at {ORG} for a while, it was ok"
    - "{TEAM} are going to bottle it again"
    - "come on {TEAM}!!!"
    - "{FIRST} owes me {money} lol"
    - "lol what even is this"
    - "OMG I LOVE THIS SO MUCH"
    - "Yeah no, that's not how it works."
    - "wtf did I just watch"
    - "Bruh. Just stop."
    - "Nope, not gonna happen lmao"
    - "Thanks! Will try that and report back."
    - "Ugh same, I feel you"
    - "This Is So Cute"
    - "Dude that was epic"
    - "idk tbh, imo it depends"
    - "Hahaha yesss"
    - "Edit: fixed a typo"
    - "Awww so sweet, good luck hun"
    - "Wow. Great job guys, keep it up"
    - "Please like and subscribe"
    - "Sorry Mom, my bad"
    - "Btw the link is broken, pls fix"
    - "Damn, that sucks. Hope you feel better"
    - "Hmm ok, will do. Mark it as done and bill me later"
    - "Nah bro ur wrong"
    - "Yup, gonna sleep now, ttyl"
  request:
    - "Could you send the contract to {PERSON} at {ORG} before {DATE:Monday}?"
    - "I spoke with {FIRST} and we agreed to move the call to {TIME:3 pm}."
    - "{FIRST} will be in the {GPE} office {DATE:next week}."
    - "Attached is the revised budget of {money} for your review."
    - "Please loop in {FIRST} and {FIRST} from Legal."
    - "Let me know if you have any questions."
    - "Just following up on my note below."
    - "{PERSON} has approved the order for the {PRODUCT}."
    - "We are meeting {ORG} on {DATE} to discuss the renewal."
    - "I am out of the office until {DATE}. For urgent matters, contact {PERSON}."
    - "Thanks for the quick turnaround, {FIRST}."
    - "Your flight to {GPE} leaves from {FAC} at {TIME:9:40 am}."
    - "FYI, see the thread below. Can you take a look ASAP?"
    - "{FIRST}, can you confirm the numbers with {ORG}?"
  post: ["{chat}", "{chat}", "{chat}", "{chat} {chat}", "{chat}. {chat}", "{chat}\n{chat}"]
  headline:
    - "{COMPANY} {verbs} {things}"
    - "{COMPANY} {verbs} {things} {why}"
    - "{COMPANY} {verbs} {things} {why}"
    - "{ORG} {verbs} {things} {why}"
    - "{COMPANY} {verbs} {things} in {GPE}"
    - "{COMPANY} {rates} {COMPANY} {why}"
    - "{COMPANY} {rates} {COMPANY}, {verbs} {things}"
    - "{COMPANY} and {COMPANY} in talks over {things}"
    - "{COMPANY} names {PERSON} as chief"
    - "{GPE} {verbs} {things} {why}"
    - "{PERSON} {speaks} {things}"
    - "{things} {move} {why}"
  verbs: ["slashes", "lifts", "trims", "boosts", "posts", "warns on", "unveils", "delays", "halts", "expands",
    "sells", "buys", "eyes", "weighs", "drops", "beats", "misses", "lowers", "hikes", "freezes", "plans", "scraps",
    "reviews", "confirms", "doubles", "defends", "revises", "keeps", "sees lower", "bets on", "cuts", "raises"]
  rates: ["downgrades", "upgrades", "sues", "backs", "buys", "overtakes", "drops", "picks", "bids for",
    "teams up with", "reviews", "sells stake in"]
  speaks: ["slams", "defends", "calls for", "questions", "vows to protect", "warns on"]
  things: ["annual forecast", "quarterly profit", "dividend", "jobs", "sales target", "credit grade", "growth view",
    "factory output", "store openings", "bond sale", "share buyback", "fees", "wages", "new chips",
    "guidance for next year", "earnings estimates", "stake in mining unit", "electric models", "spending plans",
    "view on small banks", "cloud business", "loan losses", "supply deal", "debt ratings", "margins", "bonuses",
    "flights", "price target"]
  why: ["as {causes} {move}", "as {causes} {move}", "after {causes} {move}", "amid {mood} {causes}",
    "on {mood} {causes}", "despite {mood} {causes}", "with {mood} {causes}"]
  causes: ["fuel bills", "sales", "orders", "wheat prices", "freight rates", "exports", "coffee supplies",
    "interest rates", "rents", "steel tariffs", "profits", "oil stocks", "copper shipments", "sugar futures",
    "deposits", "costs", "prospects"]
  move: ["soar", "slump", "rise", "fall", "bite", "ease", "rebound", "stall", "surge", "slide", "mount", "recover"]
  mood: ["weak", "strong", "rising", "falling", "steady", "negative", "positive", "record", "slowing", "uncertain"]
  ticket:
    - "{who} {reports} {fault} {where}"
    - "{who} {reports} the {items} are {state}"
    - "{who} {reports} the {items} are {state} and {wants}"
    - "{urge} {fix} the {items} {where}"
    - "{urge} {fix} {items}, they are {state}"
    - "{items} {state} {where}, {wants}"
    - "{FIRST} {reports} {fault} {where} and {wants}"
    - "{urge} {fix} the {items} for {PERSON} in {GPE}"
    - "{who} needs the {items} {fixed} by {DATE:Friday}"
    - "warning: {items} {state}, do not use"
  who: ["tenant", "client", "driver", "resident", "the owner", "patient", "guest", "staff", "he", "the supplier",
    "user", "neighbour"]
  reports: ["states", "claims", "noticed", "called to say", "complains", "found", "advised", "mentioned", "says"]
  fault: ["{state} {items}", "{state} {items} and {state} {items}", "no {items}"]
  items: ["drains", "tiles", "hinges", "shelves", "valves", "crates", "cartons", "fences", "radiators", "sockets",
    "ladders", "hoses", "filters", "brakes", "tyres", "wipers", "blinds", "taps", "pipes", "bolts", "gaskets",
    "trolleys", "forklifts", "railings", "kerbs", "manholes", "streetlights", "benches", "hedges", "weeds",
    "shutters", "mattresses", "towels", "invoices", "receipts", "badges", "cables", "printers", "toners", "batteries",
    "sprinklers", "alarms", "doorknobs", "carpets", "skylights", "chimneys", "boilers", "dumpsters", "awnings",
    "ramps", "syringes", "gloves", "aprons", "kettles", "freezers", "barrels", "planks", "shingles", "fuses",
    "meters"]
  state: ["leaking", "loose", "damaged", "missing", "rusty", "jammed", "faulty", "dirty", "late", "torn", "flooded",
    "noisy", "bent", "overdue", "worn", "unsafe", "clogged", "smashed", "expired", "mouldy"]
  where: ["in the kitchen", "by the gate", "on the second floor", "at the back", "outside the shop",
    "in the car park", "next to the lift", "since the storm", "again", "on site"]
  wants: ["asks for a callback", "will not pay", "needs an engineer", "requests a credit", "is very unhappy",
    "expects a replacement", "will cancel"]
  urge: ["please", "urgent:", "do not", "can someone", "must", "note: always", "pls"]
  fix: ["replace", "check", "collect", "repair", "order", "clean", "remove", "restock", "deliver", "inspect"]
  fixed: ["replaced", "checked", "collected", "repaired", "cleaned", "removed", "stacked", "delivered"]
  date: ["{DATE}", "{DATE:{digits_date}}"]
  digits_date: ["{01-28}/{01-12}/{year}", "{01-12}/{01-31}/{year}", "{1-12}/{1-31}/{year}", "{01-31}/{01-12}/{00-99}",
    "{1-12}/{1-31}/{00-99}", "{01-31}.{01-12}.{year}", "{1-31}.{1-12}.{year}", "{01-31}.{01-12}.{00-99}",
    "{year}-{01-12}-{01-31}", "{year}-{01-12}-{01-31}", "{year}/{01-12}/{01-31}", "{01-31}-{01-12}-{year}",
    "{01-31}-{month}-{year}"]
  month: ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
  year: ["{1930-2035}", "{2000-2030}"]
  phone:
    - "{200-989}-{200-999}-{0000-9999}"
    - "({200-989}) {200-999}-{0000-9999}"
    - "{200-989}.{200-999}.{0000-9999}"
    - "{200-999}-{0000-9999}"
    - "+1 {200-989} {200-999} {0000-9999}"
    - "+1-{200-989}-{200-999}-{0000-9999}"
    - "0{10-99} {1000-9999} {0000-9999}"
    - "07{000-999} {000000-999999}"
    - "+{20-98} {10-999} {1000-9999} {0000-9999}"
    - "+{20-98} (0){10-99} {100000-999999}"
    - "0{1-9} {00-99} {00-99} {00-99} {00-99}"
    - "1-800-{200-999}-{0000-9999}"
    - "{2000000000-9899999999}"
  reference:
    - "{100-999}-{10-99}-{1000-9999}"
    - "{10000-99999999}"
    - "INV-{1000-99999}"
    - "{4000-5599} {0000-9999} {0000-9999} {0000-9999}"
    - "{10-250}.{0-255}.{0-255}.{1-254}"
    - "A{100-999}/{1000-9999}"
  details: ["{detail}", "{detail} {detail}", "{field}", "{field}\n{field}", "{field}\n{field}\n{field}\n{field}",
    "{field}, {field}"]
  detail:
    - "Call {FIRST} on {phone}."
    - "You can reach me at {phone} after {TIME:5 pm}."
    - "My number is {phone}."
    - "Ring {phone} or write to {address}."
    - "{PERSON} ({phone}) called on {date}."
    - "For bookings, phone {phone} before {date}."
    - "The order was placed on {date} and shipped on {date}."
    - "{PERSON} was born on {date} in {GPE}."
    - "Payment is due by {date}."
    - "The lease runs from {date} to {date}."
    - "As of {date}, the account is closed."
    - "Your appointment is on {date} at {TIME:{1-12}:{10-55} am}."
    - "Quote reference {reference} when you call {phone}."
    - "We received form {reference} on {date}."
    - "{date} - spoke to {FIRST}, no change."
    - "The licence expired {date} and was not renewed."
  field: ["{phone_field}: {phone}", "{phone_field} {phone}", "{date_field}: {date}",
    "{date_field}: {DATE:{digits_date}}", "{date_field} {DATE:{digits_date}}", "{name_field}: {PERSON}",
    "{number_field}: {reference}", "Email: {address}", "Employer: {COMPANY}", "City: {GPE}"]
  phone_field: ["Phone", "Tel", "Tel.", "Mobile", "Fax", "Cell", "Contact", "Office", "T"]
  date_field: ["Date", "Due date", "Date of birth", "Born", "Issued", "Expires", "Start date", "Last updated",
    "Delivery date", "Admitted", "Signed", "Effective", "Created"]
  name_field: ["Name", "Patient", "Customer", "Approved by", "Owner", "Manager", "Contact"]
  number_field: ["Account", "Ref", "Order no.", "ID", "Case", "Ticket"]
  address: ["{word}@{word}.com", "{word}.{word}@{word}.org"]
  email: ["{header}\n\n{letter}", "{letter}", "{letter}"]
  header:
    - "From: {PERSON} <{address}>\nTo: {PERSON}\nDate: {date}\nSubject: Re: update"
    - "To: {PERSON}\nCc: {PERSON}; {PERSON}\nDate: {date}\nSubject: {things}"
  letter:
    - "{greeting}\n\n{request} {request}\n\n{closing}\n{signature}"
    - "{greeting}\n{request}\n{closing}\n{signature}"
    - "{request}\n{closing}\n{FIRST}\n{afterthought}"
  greeting: ["Hi {FIRST},", "Dear {PERSON},", "{FIRST} -", "Hello {FIRST}", "Hi all,"]
  closing: ["Best,", "Thanks,", "Kind regards,", "Cheers", "Sincerely,"]
  signature:
    - "{FIRST}"
    - "{PERSON}"
    - "{PERSON}\nSales Manager\n{ORG}\n{GPE}"
    - "{PERSON}\n{COMPANY}\n{phone_field}: {phone}"
  afterthought: ["{FIRST} is copied on this.", "{FIRST} has the details.", "{PERSON} wrote:", "{FIRST}, over to you.",
    "{request}"]
  heading: ["", "", "{roll}:\n"]
  roll: ["Present", "Guests", "Team", "Invited", "On call", "Apologies", "Speakers", "To do", "Shortlist"]
  amount: ["{any_sign}{figure}", "{any_sign}{figure}", "{code}{figure}", "{figure} {currency}"]
  money: ["{sign}{MONEY:{plain}}", "{MONEY:{any_sign}{scaled}}", "{MONEY:{any_sign}{scaled}}",
    "{MONEY:{code}{figure}}", "{MONEY:{figure} {currency}}", "{MONEY:{other_sign}{plain}}",
    "{MONEY:{figure} {currency}}", "{MONEY:{any_sign}{scaled}}"]
  figure: ["{plain}", "{scaled}", "{scaled}"]
  plain: ["{1-999}", "{1-450},000", "{1-450},500", "{1-99}.99"]
  scaled: ["{1-999}{scale}", "{1-99}.{1-9}{scale}"]
  scale: [" million", " million", " billion", " trillion", "m", "bn"]
  sign: ["$", "$", "$", "£", "US$", "A$", "C$", "HK$", "R$"]
  other_sign: ["€", "¥", "₹"]
  any_sign: ["{sign}", "{sign}", "{sign}", "{other_sign}"]
  code: ["USD ", "EUR ", "GBP ", "Rs ", "Rs. ", "CHF ", "AED ", "KSh ", "N", "R", "RM", "Tk "]
  currency: ["dollars", "dollars", "euros", "pounds", "yen", "yuan", "rupees", "pesos", "francs", "naira", "rand",
    "won", "shillings"]
  hashtag: ["tbt", "news", "BreakingNews", "love", "fail", "MondayMotivation", "travel", "win", "nofilter"]
