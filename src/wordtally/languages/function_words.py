"""The built-in stop lists. They were written by a language model, and no speaker has checked them.

They hold function words only: articles, pronouns, determiners, prepositions, conjunctions,
particles, auxiliary and modal verbs, and a few adverbs of degree, place and time. Each entry is in
lower case, and is one word to `--tokenizer words` in its language.
"""

FUNCTION_WORDS = {
    "ar": """
        في من إلى الى على عن مع حتى منذ بين عند لدى نحو دون خلال بعد قبل تحت فوق حول ضد و أو او ثم
        بل لكن ولكن أم إن أن ان إنه أنه أنها إنها لأن لكي كي إذا اذا إذ لو لولا كما مثل حيث بينما
        عندما لما لا لم لن ما ليس ليست قد لقد فقد وقد سوف هل إلا غير أنا نحن أنت أنتم أنتن هو هي
        هم هن هما وهو وهي هذا هذه ذلك تلك هؤلاء أولئك هذان هنا هناك وهذا الذي التي الذين اللذان
        اللتان اللاتي والذي والتي ماذا متى أين كيف لماذا كم أي كل بعض جميع كلا له لها لهم لنا لك
        لي به بها بهم فيه فيها فيهم منه منها منهم عليه عليها عليهم عليك إليه إليها عنه عنها معه
        معها كان كانت كانوا يكون تكون وكان وفي ومن وعلى وما ولا وإن وأن بأن فإن فلا مما بما أيضا
        أيضاً فقط جدا أما إما يمكن يجب عبر أخرى لذلك لكل بحيث لهذا أيضًا ضمن أثناء
    """,
    "ca": """
        el la els les l' lo un una uns unes a al als amb de d' del dels des en entre per pel pels
        sense sobre sota fins cap contra durant segons i o ni però sinó que perquè si com quan on
        mentre doncs encara ja no també tampoc només molt més menys tan tant jo tu ell ella
        nosaltres vosaltres ells elles vostè vostès mi em et es ens us li hi ho me te se ne m' t'
        s' n' 'l 'ls 'm 'n 'ns 's 't meu meva meus meves teu teva teus teves seu seva seus seves
        nostre nostra nostres vostre vostra vostres llur llurs aquest aquesta aquests aquestes
        aquell aquella aquells aquelles això allò aquí allà qui què qual quals quin quina quins
        quines tot tota tots totes cada algun alguna alguns algunes altre altra altres mateix
        mateixa qualsevol res ser sóc soc ets és som sou són era eren serà seran seria sigui
        siguin està estan estar haver he has ha hem heu han havia havien hagi va van pot poden
        abans després així dins
    """,
    "cs": """
        a i ani ale nebo či že aby když pokud jestli protože než jak jako tak však tedy proto zda
        až v ve na s se z ze k ke ku o od do po pro při před přes za u bez nad pod mezi podle
        kvůli během já ty on ona ono my vy oni ony mě mne mi mně mnou tě ti tobě ho jeho jej mu
        jemu něj něm ním ji jí ní nás nám námi vás vám vámi je jich jim jimi nich nimi si sebe
        sobě můj moje tvůj její náš naše váš vaše jejich svůj své svou svého svých ten ta to toho
        tom tomu tím té tu těch tento tato toto tyto tohoto tomto této tuto těchto který která
        které kterou kterého kterém kterým kteří kterých jenž což co kdo kde kdy proč být jsem jsi
        jsme jste jsou není nejsou byl byla bylo byli byly bude budou by bych bychom byste ne také
        též jen pouze už již ještě zde tam pak každý všechny všech vše některé může mohou musí li
    """,
    "da": """
        og eller men at som om hvis når da fordi end så både i på til af for med fra ved over
        under efter før mod mellem uden hos gennem ad op ned ud ind en et den det de denne dette
        disse jeg du han hun vi man mig dig ham hende os jer dem sig min mit mine din dit dine
        hans hendes dens dets vores jeres deres sin sit sine der her hvad hvem hvor hvornår
        hvordan hvorfor hvilken hvilket hvilke er var være været bliver blev blive blevet har
        havde have haft kan kunne skal skulle vil ville må måtte bør ikke også kun jo nu dog meget
        mere mest al alt alle nogen noget nogle ingen intet hver anden andet andre selv sådan
    """,
    "de": """
        der die das den dem des ein eine einen einem einer eines kein keine keinen keinem keiner
        keines ich du er sie es wir ihr man mich dich sich uns euch mir dir ihm ihn ihnen mein
        meine meinen meinem meiner meines dein deine deinen deinem deiner deines sein seine seinen
        seinem seiner seines ihre ihren ihrem ihrer ihres unser unsere unseren unserem unserer
        unseres euer eure euren eurem eurer dies dieser diese dieses diesen diesem jener jene
        jenes jenen jenem jeder jede jedes jeden jedem welcher welche welches welchen welchem
        dessen deren denen solche solcher solchen alle allen aller alles allem einige einigen
        andere anderen anderer anderes beide beiden etwas nichts selbst wer wen wem was wo wann
        wie warum ab an am ans auf aus außer bei beim bis durch für gegen hinter in im ins mit
        nach neben ohne seit statt trotz über um unter von vom vor während wegen zu zum zur
        zwischen und oder aber denn sondern sowie sowohl entweder weder als dass daß ob weil wenn
        falls obwohl damit indem bevor nachdem da dann doch jedoch also so auch nur noch schon
        sehr mehr nicht hier dort dabei dafür daher daran darauf darin davon dazu bin bist ist
        sind seid war warst waren wäre wären sei gewesen haben habe hast hat habt hatte hatten
        hätte hätten werden werde wirst wird werdet wurde wurden würde würden worden können kann
        kannst konnte konnten könnte könnten müssen muss muß musst musste sollen soll sollte
        sollten wollen will wollte dürfen darf wieder sogar deshalb innerhalb bereits
    """,
    "el": """
        ο η το οι τα του της των τον την τη τους τις ένας μια μία ένα ενός μιας έναν σε στο στη
        στην στον στα στις στους στου στης στων από με για προς κατά μετά παρά χωρίς μέχρι έως ως
        αντί επί μεταξύ πριν και κι ή είτε ούτε αλλά όμως ενώ αν εάν όταν ότι πως που ώστε επειδή
        γιατί αφού καθώς όπως όπου να θα ας δεν δε μη μην όχι εγώ εσύ εμείς εσείς μου σου μας σας
        αυτός αυτή αυτό αυτοί αυτές αυτά αυτού αυτής αυτών αυτόν αυτήν αυτούς εκείνος εκείνη
        εκείνο οποίος οποία οποίο οποίοι οποίες οποίου οποίων ποιος ποια ποιο τι πώς πού πότε κάθε
        κάποιος κάποια κάποιο κάτι όλα όλοι όλες όλο άλλος άλλη άλλο άλλα είμαι είσαι είναι
        είμαστε είστε ήταν έχω έχει έχουμε έχετε έχουν είχε είχαν πρέπει μπορεί επίσης μόνο πολύ
        πιο εδώ εκεί τότε έτσι
    """,
    "en": """
        a an the this that these those each every either neither some any no all both few many
        much more most other another such own same i me my mine myself we us our ours ourselves
        you your yours yourself yourselves he him his himself she her hers herself it its itself
        they them their theirs themselves who whom whose which what when where why how about above
        across after against along among around as at before behind below beneath beside between
        beyond by despite down during except for from in into of off on onto out over per since
        than through throughout to toward towards under until up upon via with within without and
        but or nor so yet if because although though unless whereas whether while am is are was
        were be been being have has had having do does did doing can cannot could may might must
        shall should will would ought not also again here there then too very just only i'm i've
        i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's she'd
        she'll it's it'll they're they've they'd they'll that's there's here's what's who's let's
        isn't aren't wasn't weren't hasn't haven't hadn't don't doesn't didn't can't couldn't
        won't wouldn't shan't shouldn't mustn't however therefore thus
    """,
    "es": """
        el la los las lo un una unos unas al del a ante bajo con contra de desde durante en entre
        hacia hasta mediante para por según sin sobre tras y e o u ni pero sino que porque pues si
        aunque como cuando donde mientras yo tú él ella ello nosotros nosotras vosotros vosotras
        ellos ellas usted ustedes me te se nos os le les mí ti sí conmigo contigo mi mis tu tus su
        sus nuestro nuestra nuestros nuestras vuestro vuestra vuestros vuestras mío mía tuyo tuya
        suyo suya este esta esto estos estas éste ésta ese esa eso esos esas aquel aquella aquello
        aquellos aquellas qué quien quién quienes cual cuál cuales cuyo cuya cómo cuándo dónde
        todo toda todos todas cada algún alguno alguna algunos algunas algo ningún ninguno ninguna
        nada otro otra otros otras mismo misma cualquier mucho mucha muchos muchas tal tan tanto
        no también tampoco ya muy más menos sólo así aquí allí ser soy eres es somos sois son era
        eran fue fueron será serán sería sea sean sido siendo estar estoy estás está estamos están
        estaba estaban esté haber he has ha hemos han hay había habían habrá haya puede pueden
        debe deben antes después aún uno
    """,
    "fa": """
        و یا اما ولی که اگر چون زیرا تا هم نیز نه را از به با در بر برای بی بدون روی زیر بین میان
        پس پیش مانند درباره من تو او ما شما آنها آن‌ها ایشان وی خود این آن همین همان چنین اینکه
        آنکه هر همه هیچ برخی بعضی دیگر یک چه چرا کجا کی کدام چگونه آیا است هست هستند هستم هستیم
        هستید نیست بود بودند بوده باشد باشند باشید شد شده شدند شود شوند می‌شود می‌شوند می‌باشد
        خواهد باید می نمی ها های ای ی فقط خیلی بسیار اینجا آنجا سپس همچنین می‌تواند می‌توانید
        می‌توانند توسط بنابراین حتی سایر چند قبل بعد
    """,
    "fi": """
        ja tai vai sekä eli mutta vaan että jotta koska kun jos vaikka kuin kunnes sillä joko ei
        en et emme ette eivät eikä olla olen olet on olemme olette ovat ole oli olin olivat olisi
        ollut olleet minä minun minua minut minulla minulle sinä sinun sinua sinut sinulla sinulle
        hän hänen häntä hänet hänellä hänelle me meidän meitä meillä meille te teidän teitä teillä
        teille he heidän heitä heillä heille se sen sitä siinä siitä siihen sille siltä siksi ne
        niiden niitä niissä niistä niihin niillä niille tämä tämän tätä tässä tästä tähän tällä
        tälle nämä näiden näitä näissä näistä tuo tuon tuota nuo joka jonka jota jossa josta johon
        jolla jolle jotka joiden joita joissa joista joilla mikä minkä mitä missä mistä mihin
        millä miksi mitkä kuka kenen ketä miten kuinka milloin kaikki jokainen jokin joku mitään
        muu muut itse kanssa ilman ennen jälkeen mukaan kautta yli alla myös vain jo vielä niin
        nyt sitten kuitenkin voi voit voidaan
    """,
    "fr": """
        le la les l' un une des du de d' au aux à après avant avec chez contre dans depuis dès en
        entre envers jusque jusqu' malgré par parmi pendant pour sans selon sous sur vers et ou ni
        mais donc car que qu' si comme quand lorsque lorsqu' puisque puisqu' quoique quoiqu' parce
        afin je j' tu il elle on nous vous ils elles me m' te t' se s' moi toi soi lui leur leurs
        eux y mon ma mes ton ta tes son sa ses notre nos votre vos ce c' ç' cet cette ces ceci
        cela ça celui celle ceux celles ci là qui quoi dont où lequel laquelle lesquels lesquelles
        quel quelle quels quelles comment pourquoi tout toute tous toutes chaque chacun chacune
        aucun aucune quelque quelques plusieurs certains certaines autre autres même mêmes tel
        telle tels telles rien ne n' pas non plus moins très trop aussi ainsi alors encore déjà
        ici puis être suis es est sommes êtes sont étais était étions étiez étaient été étant fut
        sera seront serait seraient soit soient avoir ai as a avons avez ont avais avait avions
        aviez avaient eu ayant aura auront aurait auraient ait aient peut peuvent doit doivent
    """,
    "he": """
        של את על אל עם מן עד בין אצל לפני אחרי תחת ללא בלי כמו לפי עבור או אבל אך אלא אם כי אשר
        כאשר כדי לכן גם רק עוד כבר לא אין יש אני אתה הוא היא אנחנו אנו אתם אתן הם הן אותי אותך
        אותו אותה אותנו אותם לי לך לו לה לנו לכם להם שלי שלך שלו שלה שלנו שלכם שלהם בו בה בהם עליו
        עליה זה זו זאת אלה אלו הזה הזאת מה מי איך למה מדוע איפה מתי איזה האם כל כמה היה הייתה היתה
        היו יהיה להיות כאן כך אז יותר מאוד
    """,
    "hi": """
        का की के को में से पर ने तक लिए द्वारा साथ बिना और या तथा एवं लेकिन परंतु किंतु कि अगर यदि
        तो क्योंकि जब तब जैसे इसलिए भी ही न नहीं मत मैं मुझे मेरा मेरी मेरे हम हमें हमारा हमारी
        हमारे तू तुम तुम्हें तुम्हारा आप आपको आपका आपकी आपके वह वे वो यह ये उस उसे उसका उसकी उसके
        उसने उन उन्हें उनका उनकी उनके उन्होंने इस इसे इसका इसकी इसके इसमें इन इन्हें इनका इनके
        अपना अपनी अपने जो जिस जिसे जिसका जिसके जिसमें जिन क्या कौन किस क्यों कैसे कब कहाँ कोई किसी
        कुछ सब सभी हर एक यहाँ वहाँ जहाँ है हैं हूँ हो था थी थे होगा होगी होता होती होते हुआ हुई
        हुए रहा रही रहे गया गई गए जाता जाती जाते सकता सकती सकते वाला वाली वाले
    """,
    "hu": """
        a az egy és s vagy de hanem hogy ha mert mint mivel bár pedig illetve valamint tehát
        azonban is sem se nem ne én te ő mi ti ők ön engem téged őt minket őket nekem neked neki
        nekünk nekik vele benne róla maga ez ezt azt ezek azok ezeket azokat ennek annak ebben
        abban ezzel azzal erre arra ezért azért ezen azon e aki akik ami amit amik amely amelyek
        amelyet amelynek mely melyek ahol amikor ahogy ki mit melyik hol mikor hogyan miért minden
        mind valami valaki semmi más másik ilyen olyan van vannak vagyok volt voltak volna lesz
        lenne legyen lenni nincs kell lehet fog meg el fel le be át alatt által előtt után között
        szerint nélkül miatt mellett felett ellen helyett csak már még így úgy itt ott akkor majd
        nagyon
    """,
    "id": """
        yang dan atau tetapi tapi namun serta bahwa jika kalau bila apabila karena sebab agar
        supaya sehingga ketika sementara meskipun walaupun maka lalu di ke dari pada kepada dalam
        untuk bagi dengan oleh tentang terhadap antara tanpa sejak hingga sampai sebagai seperti
        setelah sebelum selama saya aku kami kita kamu engkau anda kalian dia ia beliau mereka nya
        ini itu tersebut sini sana situ apa siapa mana kapan mengapa bagaimana berapa semua setiap
        tiap beberapa para sebuah suatu seorang lain sendiri adalah ialah merupakan yaitu ada akan
        telah sudah sedang masih belum dapat bisa harus boleh tidak tak bukan jangan juga pun
        hanya saja sangat lebih paling lagi secara kemudian melalui
    """,
    "it": """
        il lo la i gli le l' un uno una un' di d' a ad da in con su per tra fra del dello della
        dei degli delle dell' al allo alla ai agli alle all' dal dallo dalla dai dagli dalle dall'
        nel nello nella nei negli nelle nell' sul sullo sulla sui sugli sulle sull' col senza
        senz' sopra sotto dopo contro durante e ed o od oppure né ma però che se perché poiché
        come quando dove dov' com' mentre quindi anche anch' io tu lui lei egli ella esso essa noi
        voi loro essi esse me te sé mi ti si ci vi ne li c' m' t' s' v' n' mio mia miei mie tuo
        tua tuoi tue suo sua suoi sue nostro nostra nostri nostre vostro vostra vostri vostre
        questo questa questi queste quest' quello quella quelli quelle quel quei quell' ciò chi
        cui quale quali quanto tutto tutta tutti tutte ogni alcuni alcune qualche qualsiasi nessun
        nessuno nessuna altro altra altri altre stesso stessa tale non più meno molto già ancora
        solo così qui lì essere sono sei è siamo siete era erano fu furono sarà saranno sarebbe
        sia siano stata stati avere ho hai ha abbiamo avete hanno aveva avevano avrà abbia viene
        vengono può possono deve devono attraverso tuttavia inoltre perciò poi
    """,
    "ja": """
        の に は を が と で も へ や から まで より か ね よ な ば て た だ し ず など だけ しか
        ほど でも では ので けど ながら について として によって により による における において
        という です ます せん ない なく ある あり いる い する さ れ せ れる られる なる なり でき
        できる これ それ あれ どれ この その あの どの ここ そこ どこ これら それら こと もの ため
        よう 私 僕 あなた 彼 彼女 何 誰 そして しかし また または および ただし つまり お ご ま う
        ん てい した って け ら っ え つ き まれ り われ べ しょう ありま ばい くだ さい ことに
        これらの に対して に対する に関する おり させる われる かも しな すべて
    """,
    "ko": """
        이 가 은 는 을 를 의 에 에서 에게 에는 에서는 로 으로 와 과 도 만 부터 까지 보다 처럼 및
        또는 또 또한 그리고 그러나 하지만 그래서 그런데 그러면 따라서 즉 혹은 만약 나 저 너 우리
        저희 당신 그 그녀 그들 내 제 나는 내가 그는 그가 우리는 이것 그것 저것 이것은 그것은 이는
        이를 이런 그런 이러한 그러한 여기 거기 무엇 누구 어디 언제 왜 어떻게 어떤 모든 각 것 것은
        것을 것이 것입니다 수 등 때 중 위해 위한 대해 대한 통해 있다 있는 있습니다 없다 없는
        없습니다 하다 한다 하는 한 할 하고 합니다 된다 되는 됩니다 이다 입니다 않다 않는 않습니다
        안 못 더
    """,
    "nb": """
        og eller men at som om hvis når da fordi enn så både å i på til av for med fra ved over
        under etter før mot mellom uten hos gjennom opp ned ut inn en ei et den det de denne dette
        disse jeg du han hun vi dere man meg deg ham henne oss dem seg min mitt mine din ditt dine
        hans hennes dens dets vår vårt våre deres sin sitt sine der her hva hvem hvor hvordan
        hvorfor hvilken hvilket hvilke er var være vært blir ble bli blitt har hadde ha hatt kan
        kunne skal skulle vil ville må måtte bør ikke også bare kun jo nå mye mer mest all alt
        alle noen noe ingen hver annen annet andre selv slik
    """,
    "nl": """
        de het een en of maar want dus dat als dan omdat terwijl hoewel toen zodat indien noch aan
        achter bij binnen boven door in met na naar naast om onder op over per sinds te tegen
        tijdens tot tussen uit van vanaf via voor zonder ik jij je u hij zij ze wij we jullie men
        mij me jou hem haar ons hen hun zich zelf mijn jouw uw zijn onze deze dit die wie wat welk
        welke waar wanneer hoe waarom er hier daar al alle alles elk elke ieder iedere enkele
        sommige iets niets geen ander andere veel meer ben bent is was waren geweest hebben heb
        hebt heeft had hadden gehad worden word wordt werd werden geworden zullen zal zou zouden
        kunnen kan kunt kon konden moeten moet moest mogen mag niet ook nog wel toch zo nu zeer
    """,
    "pl": """
        i a oraz lub albo ani ale lecz czy że aby żeby by bo ponieważ jeśli jeżeli gdy kiedy choć
        niż jak jako więc jednak w we na z ze do od o po za przez przy dla bez nad pod przed
        między u ku według podczas ja ty on ona ono my wy oni one mnie mi mną cię ci ciebie tobie
        go jego mu niego nim ją jej niej nią nas nam nami was wam ich im nich nimi je się siebie
        sobie mój moja moje twój twoja twoje nasz nasza nasze wasz swój swoje swoją swoich ten ta
        to te tego tej tym tę tą tych temu taki taka takie który która które którego której którym
        którą których którzy co kto gdzie dlaczego każdy wszystko wszystkie wszystkich coś nic
        inne być jestem jesteś jest jesteśmy są był była było byli były będzie będą może mogą
        można musi nie tak też także również tylko już jeszcze bardzo tu tutaj tam
    """,
    "pt": """
        o a os as um uma uns umas de do da dos das em no na nos nas num numa ao à aos às por pelo
        pela pelos pelas para com sem sob sobre entre até desde contra após durante e ou nem mas
        porém que porque pois se embora como quando onde enquanto eu tu ele ela nós vós eles elas
        você vocês me te vos lhe lhes lo la los las mim ti si dele dela deles delas nele nela meu
        minha meus minhas teu tua teus tuas seu sua seus suas nosso nossa nossos nossas este esta
        estes estas isto esse essa esses essas isso aquele aquela aqueles aquelas aquilo deste
        desta desse dessa disso neste nesta nesse nessa quem qual quais cujo cuja todo toda todos
        todas tudo cada algum alguma alguns algumas algo nenhum nenhuma nada outro outra outros
        outras mesmo mesma qualquer tal não também já muito mais menos tão só apenas assim então
        aqui ali lá ser sou és é somos são era eram foi foram será serão seria seja sejam for sido
        sendo estar estou está estamos estão estava estavam ter tenho tem temos têm tinha tinham
        há havia pode podem deve devem ainda antes depois portanto
    """,
    "ro": """
        un o unui unei niște al a ai ale cel cea cei cele de la în într cu pe din dintre prin
        pentru fără sub peste spre între despre după până către și şi sau ori nici dar iar însă ci
        că să ca dacă deși deoarece când unde cum decât eu tu el ea noi voi ei ele mă te se ne vă
        îl îi le îmi îți își mi l i s lui lor meu mea mei mele tău ta său sa săi sale nostru
        noastră vostru dumneavoastră acest această acești aceste acesta aceasta acestea acestui
        acestei acel acea acela aceea asta care ce cine cât tot toată toți toate fiecare orice
        ceva nimic alt altă alte fi sunt ești este e suntem sunteți era erau fost fie am are avem
        au ați ar va vor vom poate pot trebuie nu mai foarte doar numai deja aici acolo atunci
        astfel
    """,
    "ru": """
        и а но или либо ни да что чтобы если когда как чем хотя потому поэтому однако также тоже
        то ли же бы не нет в во на с со к ко о об обо от до по из у за для без при про над под
        перед через между после около я ты он она оно мы вы они меня мне мной тебя тебе тобой его
        него ему нему им ним нём нем её ее неё нее ей ней нас нам нами вас вам вами их них ими
        ними себя себе собой мой моя моё мое мои твой твоя твои наш наша наше наши ваш ваша ваше
        ваши свой своя своё свое свои своего своей свою своих этот эта это эти этого этой этому
        этим этом эту этих тот та те того той тому тем том ту тех такой такая такое такие который
        которая которое которые которого которой котором которую которым которых кто кого кому
        чего какой какая какие где куда почему весь вся всё все всего всей всех всем каждый
        каждого любой некоторые другой другие других сам быть есть был была было были будет будут
        буду может могут можно должен так только уже ещё еще даже очень более вот здесь тут там
        тогда затем поскольку кроме должна должны можете таким таких
    """,
    "sv": """
        och eller men att som om när då eftersom än så både samt i på till av för med från vid
        över under efter före mot mellan utan hos genom ur åt inom upp ner ut in en ett den det de
        denna detta dessa jag du han hon vi ni man mig dig honom henne oss er dem sig min mitt
        mina din ditt dina hans hennes dess vår vårt våra ert era deras sin sitt sina där här vad
        vem var hur varför vilken vilket vilka vars är vara varit blir blev bli blivit har hade ha
        haft kan kunde kunna ska skall skulle vill måste bör inte ej icke också även bara endast
        ju nu mycket mer mest all allt alla någon något några ingen inget inga varje annan annat
        andra själv sådan
    """,
    "th": """
        และ หรือ แต่ ถ้า หาก เพราะ จึง ว่า ที่ ซึ่ง อัน ของ ใน บน กับ แก่ แด่ ต่อ จาก ถึง โดย ด้วย
        เพื่อ สำหรับ ตาม ระหว่าง เมื่อ ก็ จะ ได้ ได้แก่ กำลัง แล้ว ยัง เคย ต้อง ควร อาจ ไม่ เป็น
        คือ อยู่ มี ให้ ถูก การ ความ นี้ นั้น นี่ นั่น ฉัน ผม เรา คุณ เขา เธอ มัน ท่าน ใคร อะไร
        ไหน ใด อย่างไร ทำไม ทุก บาง แต่ละ ทั้ง อื่น อีก กว่า มาก เท่านั้น กัน นะ ครับ ค่ะ ไหม
        ไม่มี อย่าง
    """,
    "tr": """
        ve veya ya yahut ile ama fakat ancak çünkü eğer ki de da hem ne ise yani için gibi kadar
        göre diye karşı rağmen beri önce sonra üzere bir bu şu o bunlar şunlar onlar bunu şunu onu
        bunun şunun onun buna ona bunda onda bundan ondan bunları onları bunların onların onlara
        ben sen biz siz beni seni bizi sizi bana sana bize size benim senin bizim sizin kendi
        kendisi kim neden niçin nasıl nerede hangi her hiç hiçbir bazı tüm bütün hep hepsi
        herhangi başka diğer mi mı mu mü değil var yok idi imiş olan olarak olduğu olup daha en
        çok sadece yalnızca bile burada orada böyle öyle tarafından arasında içinde ayrıca aynı
    """,
    "uk": """
        і й та а але або чи ні що щоб якщо коли як ніж хоча бо тому проте також теж то же ж би б
        не в у на з із зі до від по за для без при про над під перед через між після о я ти він
        вона воно ми ви вони мене мені мною тебе тобі його нього йому ним ньому її неї їй ній нею
        нас нам нами вас вам вами їх них їм ними себе собі мій моя моє мої твій наш наша наші ваш
        ваша ваші їхній свій своя своє свої свого цей ця це ці цього цієї цьому цим цю цій цих той
        те ті того тієї тим тих такий така таке такі який яка яке які якого якої якому яким яку
        яких хто де куди чому весь вся все всі усі всіх усіх кожен кожного деякі інший інші інших
        сам бути є був була було були буде будуть може можуть можна так лише тільки вже ще навіть
        дуже ось тут там тоді
    """,
    "vi": """
        và hoặc hay nhưng mà nếu thì vì nên bởi rằng khi tuy dù để của cho với về từ đến tới tại ở
        trong ngoài trên dưới giữa bằng theo sau trước như là bị được đã đang sẽ vẫn cũng chỉ đều
        rất quá hơn không chưa chẳng đừng hãy phải có các những mọi mỗi một cái này đó kia ấy đây
        nào gì ai đâu sao vậy tôi ta chúng mình bạn họ nó nhé sự cả vào lên ra lại nhau
    """,
    "zh": """
        的 地 得 了 着 过 吗 呢 吧 啊 之 所 和 与 及 以及 或 或者 而 而且 并 并且 但 但是 不过
        因为 所以 因此 如果 虽然 即使 则 在 从 向 到 对 对于 关于 于 以 为 为了 由 把 被 给 比 跟
        将 我 你 您 他 她 它 我们 你们 他们 她们 它们 自己 其 这 那 此 该 这个 那个 这些 那些 这样
        那样 这里 那里 这种 谁 什么 哪 怎么 如何 为什么 每 各 某 一个 一些 所有 任何 其他 个 等 是
        有 没有 不 没 也 都 就 还 又 再 才 只 很 更 最 已 已经 会 能 可 可以 要 中 上 下 著 過 嗎
        與 並 並且 不過 因為 雖然 則 從 對 對於 關於 於 為 為了 給 將 我們 你們 他們 她們 它們 這
        該 這個 那個 這些 這樣 那樣 這裡 那裡 這種 誰 什麼 怎麼 一個 個 沒有 沒 還 已經 會 我的
        你的 他的 中的 的是 就是 且 如 那么 那麼 当 當 其它 至 若 另 每個
    """,
}
