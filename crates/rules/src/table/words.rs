//! The words by which notes show what a table is for, in several languages.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

/// Words in lower case, parted by spaces. One that ends in `*` may have any ending.
pub struct Vocabulary {
    written: &'static str,
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    whole: FxHashSet<&'static str>,
    stems: Vec<&'static str>,
    /// Chinese and Japanese put no spaces between words.
    unspaced: Vec<&'static str>,
}

impl Vocabulary {
    const fn of(written: &'static str) -> Vocabulary {
        Vocabulary { written, index: OnceLock::new() }
    }

    /// `word` is in lower case.
    pub fn has(&self, word: &str) -> bool {
        let index = self.index.get_or_init(|| {
            let mut index = Index::default();
            for word in self.written.split(' ') {
                match word.strip_suffix('*') {
                    Some(stem) => index.stems.push(stem),
                    None if word.starts_with(is_unspaced) => index.unspaced.push(word),
                    None => drop(index.whole.insert(word)),
                }
            }
            index
        });
        index.whole.contains(word)
            || index.stems.iter().any(|stem| word.starts_with(stem))
            || (!word.is_ascii() && index.unspaced.iter().any(|part| word.contains(part)))
    }

    pub fn is_in(&self, text: &str) -> bool {
        of(&text.to_lowercase()).any(|word| self.has(word))
    }

    pub fn starts(&self, text: &str) -> bool {
        of(text).next().is_some_and(|word| self.has(&word.to_lowercase()))
    }
}

pub fn of(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn is_unspaced(letter: char) -> bool {
    letter >= '\u{2e80}'
}

/// Over a column of rolls.
pub static ROLL_HEADINGS: Vocabulary = Vocabulary::of(
    "roll rolls rolled throw die dice d dx dn percentile rng wurf würfel würfelwurf würfelergebnis augenzahl dé dés jet \
     lancer tirage dado dados dadi daus tirada lanzamiento rolagem rolada tiro lancio rzut kość kostka worp dobbelsteen \
     slag tärning terning heitto noppa hod dobás zar бросок кубик кость кидок 出目 ダイス 骰 掷 擲 주사위",
);

/// Over a column of numbers, without saying of what.
pub static NEUTRAL_HEADINGS: Vocabulary = Vocabulary::of(
    "no nr num number n index id result results range total value entry modified adjusted final natural unmodified sum \
     ergebnis résultat resultado risultato resultaat resultat wynik výsledek tulos результат nº número \
     face faixa intervalo rango bereich plage 点数 點數 outcome numero numéro nummer zahl wert valeur valor valore номер число 番号 結果 结果 결과",
);

/// What a table is looked up by, whatever die is named near it.
pub static MEASURES: Vocabulary = Vocabulary::of("level levels lvl score hd hit ac xp rank tier cr damage");

/// What is more often counted than rolled.
pub static COUNTS: Vocabulary = Vocabulary::of(
    "size distance depth floor day days week weeks month hour hours time year age turn turns round rounds step stage phase \
     players pcs party count points hp dc cost price weight speed successes failures hits margin modifier bonus rating \
     difference difficulty degree room area hex page session chapter ability attribute stat skill niveau nivel nível livello stufe \
     poziom уровень",
);

/// Over a column of chances.
pub static CHANCES: Vocabulary =
    Vocabulary::of("chance probabil* odds likelihood wahrscheinlichkeit вероятность 確率 概率");

/// Over a column of shares, which may or may not be chances.
pub static SHARES: Vocabulary = Vocabulary::of("frequency weight weighting percent percentage");

/// A sentence that says to roll.
pub static ROLLING: Vocabulary = Vocabulary::of(
    "roll* reroll* throw* würfl* würfe* gewürfelt erwürf* wurf wirf* werfen lanc* lanç* lanz* tira* tire* tiro jet jetez \
     role rola* jogue rzu* gooi* slå heit* hoď* hod dob брос* кин* кид* 振 掷 擲 骰 ロール 굴려 굴림 הגרל* גלגל*",
);

/// Says that chance decides.
pub static RANDOM: Vocabulary = Vocabulary::of(
    "random* oracle* generator* rollable zufall* zufällig* aléatoire* hasard aleat* azar casual* losow* willekeurig* slump* \
     satunnais* náhodn* случайн* випадков* ランダム 随机 隨機 무작위",
);

/// What random tables are usually of.
pub static TOPICS: Vocabulary = Vocabulary::of(
    "table tables encounter encounters wandering rumor* rumour* gossip hooks seeds events complications mishaps fumbles \
     mutations omens quirks trinkets curios oddities loot treasure treasures names weather reaction reactions injuries wounds \
     scars traits flaws bonds ideals motivations mannerisms backgrounds occupations professions discoveries hazards twists \
     quests missions jobs traps curses boons blessings dreams visions secrets personalities appearances goods junk \
     pockets dooms ganchos boatos tesouro* tesoro* trésor* schätze beute prompts sparks dressing sounds smells miens mien tabelle* begegnung* gerücht* ereignis* rencontre* rumeur* événement* \
     tabla* tabela* tabell* encuentro* encontro* evento* eventi incontr* spotkani* plotki таблиц* слухи встречи 表",
);

/// A sentence that leads into what comes next.
pub static POINTERS: Vocabulary = Vocabulary::of(
    "below following table tables list chart consult* choose pick select tabelle folgend* unten dessous suivant* tabla \
     siguiente tabela abaixo tabella seguente tabel* таблиц* 表 以下",
);

/// A roll for whether something happens, and not for what.
pub static CHECKING: Vocabulary = Vocabulary::of("every chance check checks save saving");

pub static MODIFYING: Vocabulary =
    Vocabulary::of("add adds adding plus subtract* minus modif* bonus penalty dm dms adjust* addier* ajout*");

/// After a die that says how many, and not which row.
pub static UNITS: Vocabulary = Vocabulary::of(
    "times rounds turns minutes hours days weeks months years damage dmg hp hit gp sp cp gold silver coins feet ft miles",
);

/// Over a list that is to be followed or read, not rolled.
pub static PROCEDURES: Vocabulary = Vocabulary::of(
    "cycle turn round overview steps step procedure* sequence order instructions process checklist summary phases \
     workflow setup creation resolution principles tips rules guidelines priority priorities \
     key changelog todo references sources credits footnotes timeline example requirements ablauf schritte reihenfolge étapes \
     déroul* principi principes principios princípios prinzipien pasos passos procedimiento orden ordem 手順 遊び方 步骤",
);

/// How a step starts.
pub static STEP_STARTS: Vocabulary = Vocabulary::of(
    "roll choose pick select determine decide declare describe check compare consult resolve apply add subtract calculate \
     record write note mark repeat continue start begin create define assign set use spend ask read draw place identify \
     if then first next finally once after when otherwise step würfle wähle lancez choisissez tira elige role escolha",
);

/// All that a row may say, if it is only to roll on its own table again.
pub static ROLLING_ON: Vocabulary = Vocabulary::of(
    "again more times on this the same table list chart and combine combining use using take apply keep both all them \
     together result results roll rolls entries any further future of or if it comes up duplicates repeats",
);

pub static IGNORING: Vocabulary = Vocabulary::of("ignore ignoring reroll rerolling disregard disregarding");

/// Early in an item that lays down a rule.
pub static RULINGS: Vocabulary = Vocabulary::of("always never all each only");

/// How a line of a monster's figures starts.
pub static STATS: Vocabulary =
    Vocabulary::of("hd hp ac xp armor armour move mv morale ml save sv thac0 attack attacks speed");

/// Over a list that is as often read as rolled.
pub static REMARKS: Vocabulary = Vocabulary::of("goals objectives notes contents");

/// What no die decides, even among keys that look like its faces.
pub static LEVELS: Vocabulary = Vocabulary::of("level lvl tier rank week day month chapter session floor");

/// Says that weights are chances.
pub static WEIGHTED: Vocabulary = Vocabulary::of("weighted likelihood likely probabil*");

/// What has a weight that is no chance.
pub static GOODS: Vocabulary = Vocabulary::of(
    "item* gear equipment treasure* loot goods cost price value weapon* armor* armour* object* trinket* junk height size",
);

pub static ODD: Vocabulary = Vocabulary::of("odd odds ungerade impair impar ímpar dispari");

pub static EVEN: Vocabulary = Vocabulary::of("even evens gerade pair par pari");

/// Opens a condition.
pub static CONDITIONS: Vocabulary = Vocabulary::of("if when whenever unless wenn falls si lorsque quando cuando");

/// Leaves the choice to somebody.
pub static CHOOSING: Vocabulary =
    Vocabulary::of("choos* pick picks select* wähl* auswähl* aussuch* chois* elig* escolh* scegl*");

/// Which of several dice counts.
pub static LOWEST: Vocabulary =
    Vocabulary::of("lowest lower smaller smallest niedriger* niedrigst* menor nižší niższy pienemp* меньш*");

pub static HIGHEST: Vocabulary =
    Vocabulary::of("highest higher larger largest höher* höchst* mayor maior vyšší wyższy suuremp* больш*");

pub static KEEPING: Vocabulary =
    Vocabulary::of("take taking keep keeping use using pick nimm behalte usa toma použij vezmi weź käytä возьми*");
