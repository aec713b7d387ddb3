# Model-written text of the kinds that Wikipedia lacks. ../en_crfae_core/phrases.yml has the notation.

kinds: {post: 6, report: 4, news_line: 2, details: 5, email: 3, list: 1, table: 0.5}
small_words: [der, die, das, den, dem, des, und, in, im, von, zu, mit, für, auf, an, am]
columns: {PERSON: Name, ORG: Firma, GPE: Ort, DATE: Datum, MONEY: Betrag, PRODUCT: Artikel}
labels: {TEAM: ORG, COMPANY: ORG, SURNAME: PERSON, TOWN: GPE}

names:
  PRODUCT: ["iPhone", "iPhone 15", "iPad", "MacBook", "Galaxy S23", "PlayStation 5", "Xbox", "Kindle", "Windows 11",
    "Android", "Firefox", "Photoshop", "Excel", "Golf", "Passat", "Corsa", "A320", "ThinkPad", "Thermomix", "Aspirin",
    "Nutella", "Outlook", "Fritzbox", "Octavia", "Model Y"]
  TEAM: ["FC Bayern", "Borussia Dortmund", "Werder Bremen", "Schalke 04", "Eintracht Frankfurt", "VfB Stuttgart",
    "RB Leipzig", "Union Berlin", "Rapid Wien", "Sturm Graz", "FC Basel", "Young Boys", "Real Madrid", "Arsenal",
    "THW Kiel", "Alba Berlin", "Hansa Rostock", "SC Freiburg", "Hertha BSC", "1. FC Köln"]
  COMPANY: ["Siemens", "Bosch", "SAP", "BASF", "Bayer", "Allianz", "Lufthansa", "Volkswagen", "BMW", "Daimler",
    "Porsche", "Audi", "Opel", "Continental", "Infineon", "Adidas", "Puma", "Henkel", "Beiersdorf", "Zalando", "Otto",
    "Aldi", "Lidl", "Rewe", "Edeka", "Rossmann", "Commerzbank", "Vodafone", "RWE", "Eon", "Thyssenkrupp", "Miele",
    "Nestlé", "Novartis", "Roche", "UBS", "Swisscom", "Migros", "OMV", "Voestalpine", "Apple", "Google", "Amazon",
    "Microsoft", "Tesla", "Netflix", "Samsung", "Ikea", "DHL", "Airbus", "Biontech", "Fresenius", "Tui", "Tchibo"]
  SURNAME: ["Müller", "Schmidt", "Schneider", "Fischer", "Weber", "Meyer", "Wagner", "Becker", "Schulz", "Hoffmann",
    "Koch", "Bauer", "Richter", "Klein", "Wolf", "Neumann", "Schwarz", "Zimmermann", "Braun", "Krüger", "Lange",
    "Huber", "Gruber", "Steiner", "Keller", "Vogel", "Jäger", "Sommer", "Winter", "Kaiser", "Fuchs", "Yilmaz", "Kaya",
    "Demir", "Nowak", "Kowalski", "Petrovic", "Nguyen", "Rossi", "Haddad", "Brandt-Lehmann", "Öztürk", "Aebischer"]
  TOWN: ["Berlin", "Hamburg", "München", "Köln", "Frankfurt am Main", "Stuttgart", "Leipzig", "Dresden", "Essen",
    "Halle", "Bremen", "Kassel", "Ulm", "Jena", "Wien", "Graz", "Linz", "Zürich", "Bern", "Basel", "Bad Homburg",
    "Hof", "Siegen", "Gießen", "Aalen", "Celle", "Passau", "Rostock", "Mainz", "Bielefeld"]

rules:
  report: ["{business}", "{business} {business}", "{sport}", "{local}", "{local} {local}"]
  business:
    - "{firm} steigerte den Umsatz im {DATE:{ordinal} Quartal} um {percent} auf {large_sum}."
    - "Die Aktie von {firm} verlor am {DATE:{weekday}} {percent} und schloss bei {price}."
    - "{firm} übernimmt {firm} für {large_sum}."
    - "Der Gewinn sank {DATE:{year}} auf {large_sum}, teilte {firm} am {DATE:{weekday}} in {place} mit."
    - "{PERSON} führt {firm} seit {DATE:{month} {year}} und verdiente zuletzt {large_sum}."
    - "Das Werk in {place} soll bis {DATE:Ende {year}} schließen, betroffen sind {CARDINAL:{20-900}} Stellen."
    - "Die Behörde verhängte gegen {firm} ein Bußgeld von {large_sum}."
    - "{firm} will {large_sum} in den Standort {place} investieren."
    - "Die Inflation lag im {DATE:{month}} bei {percent}, nach {percent} im {DATE:{month}}."
    - "Das neue {PRODUCT} kostet {price} und ist ab dem {date} erhältlich."
  sport:
    - "{TEAM} gewann am {DATE:{weekday}} gegen {TEAM}, das Tor erzielte {PERSON}."
    - "{PERSON} wechselt für {large_sum} von {TEAM} zu {TEAM}."
    - "Anpfiff ist am {date} um {time} in {place}."
    - "Trainer {PERSON} bleibt bis {DATE:{year}} bei {TEAM}."
  local:
    - "Der Unfall ereignete sich am {DATE:{weekday}} gegen {time} bei {place}."
    - "Den Schaden schätzt die Polizei auf {price}."
    - "Bürgermeisterin {PERSON} eröffnet die Ausstellung am {date} um {time}."
    - "Der Eintritt kostet {price}, ermäßigt {price}."
    - "Die {street} in {place} bleibt bis zum {date} gesperrt."
    - "Anmeldungen nimmt {person} bis {date} unter {phone} entgegen."
  news_line: ["{firm} {acts}", "{firm} {acts}", "{place}: {happens}", "{happens} in {place}", "{PERSON} verlässt {firm}",
    "{firm} kauft {firm}", "{TEAM} schlägt {TEAM}", "{PERSON}: {happens}"]
  acts: ["streicht Stellen", "hebt Prognose an", "senkt Preise", "ruft Geräte zurück", "meldet Rekordgewinn",
    "baut neues Werk", "verschiebt Börsengang", "zahlt {large_sum} Strafe", "enttäuscht Anleger", "sucht neuen Chef"]
  happens: ["Streik legt Nahverkehr lahm", "Mieten steigen weiter", "Brand in Lagerhalle", "Streit um neue Schule",
    "Hochwasser nach Unwetter", "Kritik an Sparplänen", "Mehr Geld für Radwege", "Polizei sucht Zeugen"]

  post: ["{chat}", "{chat}", "{chat} {chat}", "{chat}\n{chat}"]
  chat:
    - "Bin ab {DATE:{weekday}} wieder in {place}, wer hat Zeit?"
    - "Hat jemand was von {FIRST} gehört?"
    - "{FIRST} und ich fahren {DATE:{soon}} nach {place}."
    - "Danke {FIRST}, du bist die Beste!"
    - "Hab mir {DATE:gestern} das {PRODUCT} für {price} geholt."
    - "{firm} hat mein Paket schon wieder verloren."
    - "Treffen wir uns {DATE:{soon}} um {time}?"
    - "Sag {FIRST} bitte, dass ich später komme."
    - "Was für ein Spiel von {TEAM}!"
    - "{PERSON} war echt stark, hätte ich nicht gedacht."
    - "Grüße aus {place}, das Wetter ist herrlich."
    - "Der Kundendienst von {firm} ist eine Zumutung."
    - "{FIRST}, kannst du mir {price} leihen?"
    - "Alles Gute zum Geburtstag, {FIRST}!"
    - "Kennt jemand einen guten Zahnarzt in {place}?"
    - "Keine Ahnung, Hauptsache Kaffee."
    - "Super Qualität, schnelle Lieferung, gerne wieder."
    - "Leider kam die Ware kaputt an, der Karton war nass."
    - "Mein Akku ist leer, melde mich später."
    - "Oh Mann, schon wieder Stau."
  hashtag: ["urlaub", "wochenende", "läuft", "news", "fail", "liebe", "sommer"]

  details: ["{detail}", "{detail} {detail}", "{field}", "{field}\n{field}", "{field}\n{field}\n{field}\n{field}"]
  detail:
    - "Bitte überweisen Sie {price} bis zum {date} auf das Konto {iban}."
    - "Die Rechnung {reference} vom {date} über {price} ist noch offen."
    - "Sie erreichen {addressed} unter {phone} oder {address}."
    - "{PERSON}, geboren am {date} in {place}, wohnt in der {street} {1-140}."
    - "Der Termin findet am {DATE:{weekday}, {written_date}} um {time} in {place} statt."
    - "Der Vertrag mit {firm} endet am {date}."
    - "Die Miete beträgt ab {date} monatlich {price}."
    - "Wir gewähren {percent} Rabatt auf alle Bestellungen über {price}."
    - "{person} hat am {date} angerufen und bittet um Rückruf."
    - "Ihre Bestellung {reference} wurde am {date} versandt."
    - "Die Sendung wiegt {QUANTITY:{1-90} kg} und wird aus {place} geliefert."
    - "Die Frist beträgt {DATE:{2-30} Tage}."
  field: ["{phone_field}: {phone}", "{phone_field} {phone}", "{date_field}: {date}", "{name_field}: {PERSON}",
    "{name_field}: {PERSON}", "{number_field}: {reference}", "{sum_field}: {price}", "E-Mail: {address}",
    "IBAN: {iban}", "{street} {1-140}, {01067-99998} {place}", "{place}, den {date}", "Firma: {firm}"]
  phone_field: ["Telefon", "Tel.", "Mobil", "Fax", "Durchwahl"]
  date_field: ["Datum", "Geburtsdatum", "Fällig am", "Lieferdatum", "Stand", "Gültig bis", "Beginn"]
  name_field: ["Name", "Patientin", "Kunde", "Ansprechpartner", "Bearbeiterin", "Absender", "Geschäftsführer"]
  number_field: ["Kundennummer", "Rechnungsnr.", "Aktenzeichen", "Vorgang", "Auftrag"]
  sum_field: ["Betrag", "Summe", "Preis", "Gesamt", "Versandkosten", "Netto"]
  email: ["{header}\n\n{letter}", "{letter}", "{letter}"]
  header: ["Von: {PERSON} <{address}>\nAn: {PERSON}\nGesendet: {date}\nBetreff: {subject}", "Betreff: {subject}"]
  subject: ["Rechnung {reference}", "Ihre Anfrage", "Termin am {date}", "Angebot von {firm}", "Kündigung", "Rückfrage"]
  letter: ["{greeting}\n\n{body}\n\n{closing}\n{signature}", "{greeting}\n{body}\n{closing}\n{signature}"]
  body: ["{opening} {detail}", "{opening} {detail} {detail}", "{opening} {chat}"]
  opening: ["vielen Dank für Ihre Nachricht.", "anbei die gewünschten Unterlagen.", "danke für das Gespräch.",
    "wie mit {addressed} besprochen, hier die Einzelheiten.", "leider muss ich absagen.", "kurze Frage zum Angebot."]
  greeting: ["Hallo {FIRST},", "Liebe {FIRST},", "Lieber {FIRST},", "Sehr geehrte Frau {surname},", "Moin {FIRST},",
    "Sehr geehrter Herr {surname},", "Sehr geehrte Damen und Herren,", "Guten Tag {person},", "Hallo zusammen,"]
  closing: ["Mit freundlichen Grüßen", "Viele Grüße", "Beste Grüße", "Liebe Grüße", "Gruß", "LG", "Danke und bis bald"]
  signature: ["{FIRST}", "{PERSON}", "{PERSON}\n{firm}", "i. A. {PERSON}\n{job}\n{firm}\n{field}"]
  job: ["Vertrieb", "Buchhaltung", "Kundenservice", "Leiterin Einkauf", "Rechtsanwalt", "Personalabteilung"]
  heading: ["", "", "{roll}:\n"]
  roll: ["Anwesend", "Gäste", "Teilnehmer", "Entschuldigt", "Auswahl", "Verteiler"]

  firm: ["{COMPANY}", "{COMPANY}", "{ORG}", "{ORG:{stem}{trade} {legal_form}}"]
  stem: ["Nord", "Süd", "Rhein", "Alpen", "Hansa", "Berg", "Euro", "Inno", "Weser", "Main", "Opti", "Medi"]
  trade: ["bau", "tech", "werk", "druck", "trans", "plast", "med", " Logistik", " Immobilien", " Consulting"]
  legal_form: ["GmbH", "GmbH", "AG", "KG", "GmbH & Co. KG", "SE"]
  place: ["{TOWN}", "{GPE}"]
  surname: ["{SURNAME}", "{SURNAME}", "{PERSON}"]
  person: ["Frau {surname}", "Herr {surname}", "Dr. {surname}", "{PERSON}"]
  addressed: ["Frau {surname}", "Herrn {surname}", "Frau Dr. {surname}", "{PERSON}"]
  street: ["{FAC:{street_stem}{street_end}}", "{FAC:{of_town} Straße}"]
  street_stem: ["Haupt", "Bahnhof", "Schiller", "Goethe", "Garten", "Linden", "Kirch", "Mühlen", "Schul", "Park", "Ring"]
  street_end: ["straße", "straße", "str.", "allee", "gasse"]
  of_town: ["Berliner", "Kölner", "Leipziger", "Wiener", "Bremer", "Lange", "Breite"]
  date: ["{DATE:{digits_date}}", "{DATE:{digits_date}}", "{DATE:{written_date}}"]
  digits_date: ["{01-31}.{01-12}.{year}", "{01-31}.{01-12}.{year}", "{1-31}.{1-12}.{year}", "{01-31}.{01-12}.{00-99}",
    "{year}-{01-12}-{01-31}"]
  written_date: ["{1-31}. {month} {year}", "{1-31}. {month}"]
  month: ["Januar", "Februar", "März", "April", "Mai", "Juni", "Juli", "August", "September", "Oktober", "November",
    "Dezember", "Jänner"]
  weekday: ["Montag", "Dienstag", "Mittwoch", "Donnerstag", "Freitag", "Samstag", "Sonntag"]
  soon: ["morgen", "übermorgen", "heute", "nächste Woche", "nächsten Monat"]
  ordinal: ["ersten", "zweiten", "dritten", "vierten"]
  year: ["{1930-2035}", "{2000-2030}"]
  time: ["{TIME:{0-23} Uhr}", "{TIME:{0-23}:{00-59} Uhr}", "{TIME:{0-23}.{00-59} Uhr}", "{TIME:{00-23}:{00-59}}"]
  percent: ["{PERCENT:{share} Prozent}", "{PERCENT:{share} %}", "{PERCENT:{share}%}"]
  share: ["{1-60}", "{0-19},{1-9}"]
  money: ["{price}"]
  price: ["{MONEY:{figure} {currency}}", "{MONEY:{figure} {currency}}", "{MONEY:{figure} €}", "{MONEY:{figure}€}",
    "{MONEY:{code} {figure}}"]
  figure: ["{1-999}", "{1-199},{00-99}", "{1-99}.{000-999}", "{1-20}.{000-999},{00-99}", "{1-99},99"]
  large_sum: ["{MONEY:{2-999} {scale} {currency}}", "{MONEY:{1-99},{1-9} {scale} {currency}}"]
  scale: ["Millionen", "Millionen", "Milliarden", "Mio.", "Mrd."]
  currency: ["Euro", "Euro", "Euro", "Euro", "EUR", "Franken", "Dollar", "US-Dollar", "Pfund"]
  code: ["EUR", "CHF", "€", "USD"]
  phone: ["0{30-999} {100000-9999999}", "0{30-9999}/{10000-999999}", "+49 {30-999} {1000000-99999999}",
    "+49 (0){30-999} {100-9999}-{0-999}", "01{51-79} {1000000-99999999}", "+41 {21-91} {100-999} {00-99} {00-99}",
    "+43 {1-699} {1000000-9999999}", "(0{30-999}) {10-99} {00-99} {00-99}"]
  iban: ["DE{10-99} {1000-9999} {0000-9999} {0000-9999} {0000-9999} {00-99}"]
  reference: ["{10000-99999999}", "RE-{2000-2030}-{001-999}", "{1-99} C {1-999}/{10-30}", "K{10000-999999}"]
  address: ["{word}@{word}.de", "{word}.{word}@{word}.com", "info@{word}.at"]
