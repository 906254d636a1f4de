// The headings and status words of HR systems, in the languages that sessctl knows.

/** Lower case, with no accents, spaces, punctuation or remark in brackets. */
export function keyOf(text: string): string {
  return text
    .toLowerCase()
    .replace(/\(.*\)/, "")
    .normalize("NFD")
    .replace(/[^\p{L}\d]/gu, "");
}

/** The keys of a word: as it is, and as a file in another encoding gives it, with its accented letters unreadable. */
export function keysOf(word: string): string[] {
  return [keyOf(word), keyOf(word.replace(/[\u00c0-\u00ff]/g, ""))];
}

/** Tests a text against a pattern for its key, and a list of words with commas between them. */
function known(pattern: RegExp, words = ""): (text: string) => boolean {
  const keys = new Set(words.split(",").flatMap(keysOf).filter(Boolean));
  return (text) => {
    const key = keyOf(text);
    return keys.has(key) || pattern.test(key);
  };
}

export const isAddressHeading = known(
  /^((work|business|company|corporate|primary|employee|user)?e?mail(add?ress?e?)?(work)?|upn|userprincipalname)e?s?$/,
  "courriel, adresse e-mail, adresse mail, correo, correo electrónico, e-post, e-postadress, sähköposti",
);

export const isLoginHeading = known(
  /^(user(name|login)?|log[io]n(name)?|account(name)?|samaccountname)s?$/,
  "Benutzername, Anmeldename, identifiant, nom d'utilisateur, usuario, nome utente, gebruikersnaam",
);

export const isLeavingHeading = known(
  /^(dateof)?(leav(e|es|er|ing)|left|(last|final)(working)?day(ofwork|ofemployment|worked)?|(contract|employment)?end(s|of(employment|contract))?|term(ination|inated)?|exit|departure|separation|offboard(ing)?|accountexpir(es|ation|y)|employeeleave)(effective)?(date(time)?|on|at)?$/,
  `Austritt, Austrittsdatum, Austritt am, Enddatum, Vertragsende, Beschäftigungsende, letzter Arbeitstag,
  date de sortie, date de départ, date de fin, fin de contrat, date de fin de contrat, sortie, départ,
  fecha de baja, fecha de salida, fecha de cese, fecha de fin, fecha fin, fecha de terminación,
  data di cessazione, data cessazione, data di uscita, data fine, data de saída, data de desligamento, data de demissão,
  uit dienst, datum uit dienst, uitdienstdatum, einddatum, slutdatum, slutdato, sluttdato, fratrædelsesdato,
  päättymispäivä, data zwolnienia, data zakończenia, дата увольнения, 退職日, 离职日期`,
);

export const isStartHeading = known(
  /^(original|latest|last|mostrecent|employee|employment|contract)?(dateof)?(re)?(hired?|start(ed|s)?|join(ed|ing)?|entry|return(s|ing)?)(date|on|at)?$/,
  `Eintritt, Eintrittsdatum, Wiedereintritt, Wiedereintrittsdatum, Anstelldatum, Startdatum, Vertragsbeginn,
  date d'entrée, date d'embauche, date de réembauche, date de début, fecha de alta, fecha de ingreso, fecha de reingreso,
  fecha de inicio, data di assunzione, data assunzione, data de admissão, in dienst, datum in dienst, startdato`,
);

export const isStatusHeading = known(
  /^(employ(ee|ment)|worker|staff|hr|account|user|mitarbeiter|beschaftigungs)?status$|^(leave|absence)type$/,
  "statut, stato, situação, situación",
);

/** Headings of yes-or-no columns. */
export const isEmployedHeading = known(/^(is|currently)?(active|enabled|employed)(status)?$/, "aktiv, actif, activo");
export const isGoneHeading = known(/^(is|has)?(terminated|left|leaver|inactive|disabled)$/, "ausgetreten");
export const isYes = known(/^(y|yes|true|1|x)$/, "ja, wahr, oui, vrai, sí, sim");
export const isNo = known(/^(n|no|false|0)$/, "nein, falsch, non, faux, não, nee, nej");

export const isTicketHeading = known(/^(hr|it|jira)?(ticket|case|request|issue)(id|no|nr|number|nummer|key|ref)?$/);

/** Columns that never say whether somebody has left, even when they are empty or their numbers look like dates. */
export const isNeutralHeading = known(
  /(name|number|nummer|code|phone|mobile|mail|centre|center)$|^(employee|emp|staff|personal|pers|person|worker|user|badge)?(id|no|nr)$|^(employee|notes?|comments?|remarks?|department|dept|team|division|manager|supervisor|(env)?title|position|role|office|location|city|country|company|zip)$/,
  "Abteilung, Bemerkung, Kommentar, Kostenstelle, PLZ, nom, prénom, matricule, service, commentaire, nombre, departamento",
);

export const saysLeft = known(
  /^(terminated?|termed|left|leaver|inactive|former(employee)?|exemployee|resigned|retired|dismissed|departed|separated|exited|offboarded|deceased|disabled|deactivated)$/,
  `inaktiv, ausgetreten, ausgeschieden, ehemalig, inactif, sorti, sortie, parti, partie, inactivo, inactiva, cesado,
  cessato, inattivo, inativo, desligado, inactief, uit dienst, slutat, уволен, 退職, 离职`,
);

export const saysEmployed = known(
  /^(active.*|current|employed|enabled|(re)?hired?|onboarding|prehire|(on)?(\p{L}+)?leave(ofabsence)?|loa|sabbatical|suspended|furloughed|(on)?notice(period)?|cancell?ed|withdrawn|rescinded)$/u,
  `aktiv, beschäftigt, Elternzeit, ruhend, beurlaubt, Auszeit, actif, en poste, présent, en congé, activo, activa, attivo,
  in forza, ativo, actief, in dienst, aktiivinen, aktywny, работает, 在職, 在职`,
);

/** Some systems put the kind of contract under "employment status". */
export const isContractKind = known(/^(regular)?(fulltime|parttime|contractor|intern|permanent|temporary)?$/);
